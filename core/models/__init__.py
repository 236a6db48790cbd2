"""Encoders, the feature cache, methods, saved models and the predictor."""
