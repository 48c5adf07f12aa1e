# The speed workload as Ascend C. speed.py sets the sizes.
version: 1
source: add.cpp
parameters:
  tiles: 4096
  tile: 16384
block_dim: 48
arguments:
  xAddr: {dtype: half, shape: [tiles * tile], random: [-4, 4]}
  yAddr: {dtype: half, shape: [tiles * tile], random: [-4, 4]}
  zAddr:
    dtype: half
    shape: [tiles * tile]
    expect: {function: "reference.py:add"}
  tiles: tiles
  tile: tile
