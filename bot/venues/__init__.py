"""Where suggestions are posted: the worklist, talk pages and the user script."""
