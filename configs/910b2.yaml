# Ascend 910B2. The microbenchmarks behind the 910B1's measured numbers ran on this chip; its fitted ones are assumed.
extends: 910b1
clock_mhz: 1800                 # specified
