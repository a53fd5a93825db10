"""Data sets, benchmarks and plots."""
