"""Typed settings, per-wiki rules and message texts."""
