# Ascend 910_9362 (Atlas A3).
extends: 910b4
gm:
  bandwidth_gbps: 1514          # assumed
l2:
  size_mib: 168                 # specified
  usable_mib: 140               # assumed
