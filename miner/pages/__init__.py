"""Pages from a dump, a folder of texts or the live wiki become the same corpus."""
