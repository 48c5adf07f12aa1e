"""Kernels whose times on real chips have been published, rebuilt from their descriptions.

`measurements.csv` gives each published figure, the launch that mirrors it, and its source.
"""
