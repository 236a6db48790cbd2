"""Runs, and the metrics that are views of them."""
