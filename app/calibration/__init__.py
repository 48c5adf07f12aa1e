"""Predictions against measurements: validating the shipped chips, and fitting a chip's numbers."""
