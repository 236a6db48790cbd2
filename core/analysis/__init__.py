"""Questions about a data set or one post, answered as plain results."""
