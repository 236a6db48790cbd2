"""The body of each page, one file per view."""
