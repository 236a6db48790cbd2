"""Makes the text adapter, assets/adapter."""
