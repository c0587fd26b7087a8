"""Which documents are read, when to stop, and which of their links make the list."""
