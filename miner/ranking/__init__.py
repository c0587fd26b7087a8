"""How sure we are of each candidate, and how many clicks it would get."""
