# Ascend 910_9392 (Atlas A3). Its specification is the 910B1's, and its timing is assumed to be.
extends: 910b1
