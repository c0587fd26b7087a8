publish: python -m bot run
requests: python -m bot run --requests
preview: python -m bot run --dry-run
doctor: python -m bot doctor
