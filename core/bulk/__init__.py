"""Predicting a large table: in pieces that survive a stop, in this process or on Ray."""
