# Ascend 910B1, and the base of every other chip. docs/chips.md explains each key. Every number is marked:
#   specified   by the vendor's documents or platform files
#   measured    by a published microbenchmark
#   fitted      to published kernels, by `python -m ascendsim.calibration.refit`
#   assumed     for want of data
clock_mhz: 1850                 # specified
vector_cores: 48                # specified
cube_cores: 24                  # specified
ub_bytes: 196608                # specified
ub_host_bytes: 196352           # specified
ub_scratch_bytes: 8192          # specified
l1_bytes: 524288                # specified
l0a_bytes: 65536                # specified
l0b_bytes: 65536                # specified
l0c_bytes: 131072               # specified
system_workspace_bytes: 16777216  # specified

gm:
  bandwidth_gbps: 1499          # fitted
  latency_ns: 237.3             # fitted
  load_slowdown: 1.414          # fitted
  load_window_us: 2             # assumed
  turnaround: 0.7821            # fitted
  same_line_read_ns: 35.92      # fitted
  same_line_write_ns: 50.8      # fitted

l2:
  size_mib: 192                 # specified
  usable_mib: 160               # measured
  line_bytes: 512               # specified
  sector_bytes: 128             # measured
  bandwidth_gbps: 5653          # fitted
  latency_ns: 83.45             # fitted
  write_latency_ns: 102.3       # fitted
  write_cost: 0.5               # specified: 5.2 TB/s for reads, about 7 for mixed traffic

dma:
  read_bytes_per_cycle: 128     # measured
  write_bytes_per_cycle: 90.24  # fitted
  issue_cycles: 9               # measured
  requests_in_flight: 60.58     # fitted
  misaligned_requests: 4.364    # fitted

ub_banks:
  groups: 16                    # specified
  rows: 128                     # specified
  read_write_cycles: 0.8        # measured

vector:
  call_cycles: 12               # measured
  latency_cycles: 10            # measured
  min_cycles: 3                 # measured
  restart_cycles: 16.35         # fitted
  bank_conflicts: true
  repeat_cycles:
    simple: 1                   # specified
    binary: 2                   # measured
    transcendental_16: 4        # specified
    transcendental_32: 2        # specified
    divide: 4                   # measured
    multiply_add: 6             # measured
    reduce_repeat: 7            # specified
    reduce_block_16: 7          # specified
    reduce_block_32: 1          # specified
    gather_16: 24               # measured
    gather_32: 12               # measured
    gather_mask: 2              # specified
    sort: 16                    # specified
    merge: 16                   # assumed
    transpose: 4                # assumed

scalar:
  queue_depth: 32               # assumed
  flag_hop_cycles: 8.494        # fitted
  cross_core_cycles: 400        # assumed
  cache_bytes: 16384            # measured
  cache_line_bytes: 64          # specified
  call_cycles:
    flag: 1                     # assumed
    queue: 22.32                # fitted
    call: 9.528                 # fitted
    padded_copy: 20.86          # fitted
    init_buffer: 21             # assumed
    ub_read: 14.13              # fitted
    ub_write: 5.938             # fitted
    gm_hit: 10                  # measured
    gm_miss: 170                # measured

launch:
  task_us: 0.54                 # measured
  per_core_us: 0.021            # measured: task time exceeds core time by 0.54 us on 1 core and 1.35 us on 40
  block_start_cycles: 929.8     # fitted
  cold_start_cycles: 1964       # fitted
  first_launch_us: 4.889        # fitted
