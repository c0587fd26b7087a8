"""Trains the adapters with which the encoder reads a sentence beside its target."""
