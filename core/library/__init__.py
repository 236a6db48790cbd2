"""The functions that programs import from `dubio.core`, and the steps that the commands share with them."""
