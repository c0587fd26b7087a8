"""A real MediaWiki on loopback, for tests and benchmarks."""
