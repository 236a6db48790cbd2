"""One file per method, with the base classes in `base` and the shared layers in `layers`."""
