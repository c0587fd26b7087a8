publish: python -m bot run
preview: python -m bot run --dry-run
doctor: python -m bot doctor
