"""A run in the formats of the vendor's profiler."""
