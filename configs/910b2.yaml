# Ascend 910B2.
extends: 910b1
clock_mhz: 1800                 # specified
