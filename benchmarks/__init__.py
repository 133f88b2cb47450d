"""Benchmarks against peers. Run `python -m benchmarks --help` from the checkout."""
