"""Timings, each beside its baseline in one run: python -m benchmarks --help"""
