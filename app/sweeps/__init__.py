"""Sweeps: one target, run over a grid of parameters, block counts and chips."""
