"""Every table, page and plot."""
