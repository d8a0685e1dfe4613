"""Fit the parts of the light predictor."""
