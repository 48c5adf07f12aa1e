"""ascendsim: a cycle-approximate simulator and checker for Ascend AI core kernels."""
