"""Makes the multilingual text adapter, and the knowledge that ships with it."""
