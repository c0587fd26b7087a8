"""Users' files, their limits, and the folder cache."""
