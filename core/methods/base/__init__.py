"""What a method subclasses, and the batches and settings that it is given."""
