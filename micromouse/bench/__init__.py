"""Benchmarks: the measurements behind the figures in the docs."""
