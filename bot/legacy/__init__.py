"""Readers of what older releases stored, and this one no longer writes."""
