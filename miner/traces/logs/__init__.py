"""From web server logs to navigation trees, and from trees to demand."""
