"""Speed, memory and precision, measured beside the peers: python -m benchmarks."""
