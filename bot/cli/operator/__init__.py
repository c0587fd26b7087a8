"""The operator's commands on the store."""
