# Ascend 910B4. Its published kernels took part in the fit of the numbers that it inherits.
extends: 910b3
clock_mhz: 1650                 # measured: profiles show this, though the platform file says 1500
gm:
  bandwidth_gbps: 921           # fitted
l2:
  size_mib: 96                  # specified
  usable_mib: 80                # assumed: the same share as on the 910B2
