# ascendsim run examples/launch_file/scale.yaml -p buffers=1
version: 1
source: scale.cpp

parameters:                     # what -p sets
  n: 1000003
  tile: 4096
  buffers: 2
  dtype: float                  # or half

defines:
  DTYPE: "{dtype}"
  BUFFERS: "{buffers}"
block_dim: min(8, ceil_div(n, tile))

arguments:
  x:
    dtype: "{dtype}"
    shape: [n]
    random: [-4, 4]
  y:
    dtype: "{dtype}"
    shape: [n]
    expect:
      function: reference.py:scaled
  factor: 2.5
  tiling:                       # the compiler supplies the layout of ScaleTiling
    fields:
      length: n
      tileLength: tile
