# Ascend 910B3.
extends: 910b2
vector_cores: 40                # specified
cube_cores: 20                  # specified
