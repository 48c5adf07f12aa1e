# Ascend 910B4.
extends: 910b3
clock_mhz: 1650                 # measured
gm:
  bandwidth_gbps: 881           # fitted
l2:
  size_mib: 96                  # specified
  usable_mib: 80                # assumed
