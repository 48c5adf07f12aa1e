"""Running a kernel: the two front ends, lowering, values and checks."""
