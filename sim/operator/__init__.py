"""Operator projects: run the host code in op_host/ to learn how to launch the kernel in op_kernel/."""
