# The built-in kernels. After a deliberate change to the timing model or to a kernel:
#   ascendsim bench benchmarks/regression/suite.yaml --update
version: 1
defaults:
  tolerance_percent: 0.5
cases:
  launch_blocking: {target: launch_blocking}
  launch_blocking-vector-bound: {target: launch_blocking, params: {loop: 200}}
  csrot: {target: csrot, params: {n: 300000}}
  sswap: {target: sswap, params: {n: 100003}}
  pack_v2: {target: pack_v2, params: {n: 1001}}
  bitwise_and: {target: bitwise_and, params: {n: 250001}}
  add: {target: add}
  add-one-buffer: {target: add, params: {buffers: 1, adds: 8}, block_dim: 8}
  add-two-buffers: {target: add, params: {buffers: 2, adds: 8}, block_dim: 8}
  add-warm-910b4: {target: add, hw: 910b4, cache: warm}
