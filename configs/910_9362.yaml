# Ascend 910_9362 (Atlas A3). It has no published kernels. Its 64 GiB memory is assumed to be as fast as the 910B3's.
extends: 910b3
clock_mhz: 1650                 # assumed: as on the 910B4, whose platform file also says 1500
l2:
  size_mib: 168                 # specified
  usable_mib: 140               # assumed: the same share as on the 910B2
