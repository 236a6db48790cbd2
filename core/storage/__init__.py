"""Where user data lives, and how it is written: atomically and with a format version."""
