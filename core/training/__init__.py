"""The one training loop, and the steps around it."""
