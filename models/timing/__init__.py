"""The timing pass: a recorded program played on SimPy."""
