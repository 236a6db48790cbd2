"""The CPU's fast path: encoders converted once to calibrated int8, and run by ONNX Runtime."""
