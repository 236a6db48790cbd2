"""Opinions, losses and fusion rules as pure tensor functions."""
