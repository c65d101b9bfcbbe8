"""Measures the figures in docs/performance.md. Run it as `python -m tests.benchmarks`."""
