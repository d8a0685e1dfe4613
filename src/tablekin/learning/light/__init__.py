"""Fit the light predictor, part by part."""
