# Ascend 910B3. It has no published kernels, so all that is not listed is assumed to be as on the 910B2.
extends: 910b2
vector_cores: 40                # specified
cube_cores: 20                  # specified
