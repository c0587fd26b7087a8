"""Suggestions on the talk pages of articles."""
