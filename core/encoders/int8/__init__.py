"""The CPU's fast path: encoders converted once to calibrated int8, and run by ONNX Runtime."""

# Of the conversion. Raise it with any change to its numbers: files, cached features and saved runs are named by it.
VERSION = 2
