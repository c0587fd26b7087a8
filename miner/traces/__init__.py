"""Every kind of trace becomes the same demand table."""
