"""How easily pages are reached, after West's "Evaluating, Enabling, and Exploiting Wikipedia's Navigability"."""
