"""The navigability report as JSON, as tables and as a page."""
