"""Posts, and the files they come from."""
