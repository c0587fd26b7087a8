"""Shows browsing patterns to the operator, and posts them on request."""
