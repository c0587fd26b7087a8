"""Results on standard output, in each format."""
