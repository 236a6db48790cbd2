"""Saved models, calibration, the predictor, explanations, and large tables in pieces or on Ray."""
