"""Searches over the link graph, which stand in for readers."""
