"""Reads wikitext as far as linking needs: what is prose, what kind of page it is, and how a link is written."""
