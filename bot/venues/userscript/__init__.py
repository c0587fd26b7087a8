"""The user script that adds a suggested link with one click."""
