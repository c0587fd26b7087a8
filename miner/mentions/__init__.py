"""Where a link would go, and the style rules that forbid one."""
