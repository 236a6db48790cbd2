"""Pretrained networks, their downloads and hardware, and the cache of their features."""
