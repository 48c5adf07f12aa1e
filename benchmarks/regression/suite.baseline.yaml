# Simulated times, written by `ascendsim bench --update`. Those of pipes and lines are means over cores.
version: 1
cases:
  launch_blocking:
    task_us: 3.857
    bound: launch
    blocks: 1
    copy_hidden_percent: 11
    busy_us: {scalar: 3.14, mte2: 1.389, vector: 0.188, mte3: 0.858}
    lines:
      'launch_blocking.py: def launch_blocking(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, l': {pipe: scalar, calls: 7.0, busy_us: 0.075, wait_us: 0.327}
      'launch_blocking.py: xs, ys, zs = [core.queue(position, buffers=2, nbytes=TILE * 2) for position in (VECIN, VEC': {pipe: scalar, calls: 3.0, busy_us: 0.07, buffers: 2}
      'launch_blocking.py: spins = core.get_value(loop, 0)': {pipe: scalar, calls: 2.0, busy_us: 0.1}
      'launch_blocking.py: a = yield xs.alloc_tensor(np.float16)': {pipe: mte2, calls: 6.0, busy_us: 0.074}
      'launch_blocking.py: b = yield ys.alloc_tensor(np.float16)': {pipe: mte2, calls: 6.0, busy_us: 0.074}
      'launch_blocking.py: core.data_copy(a, x[at:], TILE)': {pipe: mte2, calls: 8.0, busy_us: 1.389}
      'launch_blocking.py: core.data_copy(b, y[at:], TILE)': {pipe: mte2, calls: 8.0, busy_us: 0.085}
      'launch_blocking.py: yield xs.enque(a)': {pipe: mte2, calls: 8.0, busy_us: 0.099}
      'launch_blocking.py: yield ys.enque(b)': {pipe: mte2, calls: 8.0, busy_us: 0.099}
      'launch_blocking.py: a = yield xs.deque()': {pipe: vector, calls: 8.0, busy_us: 0.099, wait_us: 1.187}
      'launch_blocking.py: b = yield ys.deque()': {pipe: vector, calls: 8.0, busy_us: 0.099}
      'launch_blocking.py: total = yield zs.alloc_tensor(np.float16)': {pipe: vector, calls: 6.0, busy_us: 0.074}
      'launch_blocking.py: core.add(total, a, b, TILE)': {pipe: vector, calls: 8.0, busy_us: 0.232}
      'launch_blocking.py: yield zs.enque(total)': {pipe: vector, calls: 8.0, busy_us: 0.099}
      'launch_blocking.py: yield xs.free_tensor(a)': {pipe: vector, calls: 8.0, busy_us: 0.099}
      'launch_blocking.py: yield ys.free_tensor(b)': {pipe: vector, calls: 8.0, busy_us: 0.099}
      'launch_blocking.py: total = yield zs.deque()': {pipe: mte3, calls: 8.0, busy_us: 0.099, wait_us: 0.562}
      'launch_blocking.py: core.data_copy(z[at:], total, TILE)': {pipe: mte3, calls: 8.0, busy_us: 0.901}
      'launch_blocking.py: yield zs.free_tensor(total)': {pipe: mte3, calls: 8.0, busy_us: 0.099}
  launch_blocking-vector-bound:
    task_us: 26.58
    bound: vector
    blocks: 1
    copy_hidden_percent: 52
    busy_us: {scalar: 12.449, mte2: 1.981, vector: 23.184, mte3: 0.858}
    lines:
      'launch_blocking.py: def launch_blocking(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, l': {pipe: scalar, calls: 7.0, busy_us: 0.075, wait_us: 0.495}
      'launch_blocking.py: xs, ys, zs = [core.queue(position, buffers=2, nbytes=TILE * 2) for position in (VECIN, VEC': {pipe: scalar, calls: 3.0, busy_us: 0.07, buffers: 2}
      'launch_blocking.py: core.data_copy(a, x[at:], TILE)': {pipe: mte2, calls: 8.0, busy_us: 1.981}
      'launch_blocking.py: a = yield xs.deque()': {pipe: vector, calls: 8.0, busy_us: 0.099, wait_us: 0.914}
      'launch_blocking.py: core.add(total, a, b, TILE)': {pipe: vector, calls: 1600.0, busy_us: 32.538}
      'launch_blocking.py: total = yield zs.deque()': {pipe: mte3, calls: 8.0, busy_us: 0.099, wait_us: 1.605}
      'launch_blocking.py: core.data_copy(z[at:], total, TILE)': {pipe: mte3, calls: 8.0, busy_us: 0.901}
  csrot:
    task_us: 7.292
    bound: mte2
    blocks: 8
    copy_hidden_percent: 45
    busy_us: {scalar: 2.118, mte2: 4.291, vector: 2.214, mte3: 2.839}
    lines:
      'csrot.py: yield core.wait_flag(MTE3, MTE2, side)': {pipe: mte2, calls: 7.0, busy_us: 0.004, wait_us: 0.252}
      'csrot.py: core.data_copy_pad(old_x, x[at:], exact, DataCopyPadExtParams())': {pipe: mte2, calls: 7.0, busy_us: 2.903}
      'csrot.py: core.data_copy_pad(old_y, y[at:], exact, DataCopyPadExtParams())': {pipe: mte2, calls: 7.0, busy_us: 1.551}
      'csrot.py: yield core.wait_flag(MTE2, V, 0)': {pipe: vector, calls: 7.0, busy_us: 0.004, wait_us: 1.681}
      'csrot.py: core.muls(new_x, old_x, cos, LANES, repeats, UnaryRepeatParams())': {pipe: vector, calls: 7.0, busy_us: 0.445}
      'csrot.py: core.muls(new_y, old_x, -sin, LANES, repeats, UnaryRepeatParams())': {pipe: vector, calls: 7.0, busy_us: 0.409}
      'csrot.py: yield core.wait_flag(MTE2, V, 1)': {pipe: vector, calls: 7.0, busy_us: 0.004, wait_us: 0.678}
      'csrot.py: core.axpy(new_x, old_y, sin, repeats * LANES)': {pipe: vector, calls: 7.0, busy_us: 0.774}
      'csrot.py: core.axpy(new_y, old_y, cos, repeats * LANES)': {pipe: vector, calls: 7.0, busy_us: 0.735}
      'csrot.py: yield core.wait_flag(V, MTE3, side)': {pipe: mte3, calls: 7.0, busy_us: 0.004, wait_us: 2.005}
      'csrot.py: core.data_copy_pad(x[at:], new_x, exact)': {pipe: mte3, calls: 7.0, busy_us: 1.778}
      'csrot.py: core.data_copy_pad(y[at:], new_y, exact)': {pipe: mte3, calls: 7.0, busy_us: 1.223}
      'csrot.py: yield core.wait_flag(MTE3, MTE2, 0)': {pipe: mte2, calls: 1.0, busy_us: 0.001, wait_us: 0.304}
      'csrot.py: yield core.wait_flag(MTE3, MTE2, 1)': {pipe: mte2, calls: 1.0, busy_us: 0.001, wait_us: 0.042}
  sswap:
    task_us: 3.798
    bound: launch
    blocks: 48
    busy_us: {scalar: 1.753, mte2: 0.376, vector: 0.0, mte3: 0.205}
    lines:
      'sswap.py: def sswap(core: KernelCore, x: GlobalTensor, y: GlobalTensor, n: int, tile: int) -> Steps:': {pipe: scalar, calls: 3.0, busy_us: 0.025, wait_us: 0.688}
      'sswap.py: xs = core.queue_bind(VECIN, VECOUT, buffers=1, nbytes=tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'sswap.py: ys = core.queue_bind(VECIN, VECOUT, buffers=1, nbytes=tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'sswap.py: core.data_copy(a, x[at:], whole)': {pipe: mte2, calls: 1.0, busy_us: 0.314}
      'sswap.py: core.data_copy(b, y[at:], whole)': {pipe: mte2, calls: 1.0, busy_us: 0.073}
      'sswap.py: a = yield xs.deque()': {pipe: mte3, calls: 1.0, busy_us: 0.012, wait_us: 0.338}
      'sswap.py: core.data_copy(y[at:], a, whole)': {pipe: mte3, calls: 1.0, busy_us: 0.159}
      'sswap.py: core.data_copy(x[at:], b, whole)': {pipe: mte3, calls: 1.0, busy_us: 0.057}
  pack_v2:
    task_us: 25.327
    bound: scalar
    blocks: 1
    busy_us: {scalar: 24.192, mte2: 0.542, vector: 0.0, mte3: 0.152}
    lines:
      'pack_v2.py: def pack_v2(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, tiling: G': {pipe: vector, calls: 4.0, busy_us: 0.038, wait_us: 0.213}
      'pack_v2.py: n, tile = core.get_tiling_data(tiling).item()': {pipe: mte2, calls: 2.0, busy_us: 0.25, wait_us: 0.246}
      'pack_v2.py: xs = core.queue(VECIN, buffers=2, nbytes=tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'pack_v2.py: ys = core.queue(VECIN, buffers=2, nbytes=tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'pack_v2.py: zs = core.queue(VECOUT, buffers=2, nbytes=2 * tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'pack_v2.py: core.data_copy_pad(local, source, DataCopyExtParams(1, count * 4), DataCopyPadExtParams())': {pipe: mte2, calls: 2.0, busy_us: 0.323}
      'pack_v2.py: a = yield xs.deque()': {pipe: vector, calls: 1.0, busy_us: 0.012, wait_us: 0.256}
      'pack_v2.py: evens, odds = core.get_values(a, count), core.get_values(b, count)': {pipe: scalar, calls: 2.0, busy_us: 15.717, wait_us: 0.242}
      'pack_v2.py: core.set_values(pairs, evens, stride=2)': {pipe: scalar, calls: 1.0, busy_us: 3.302}
      'pack_v2.py: core.set_values(pairs[1:], odds, stride=2)': {pipe: scalar, calls: 1.0, busy_us: 3.302}
      'pack_v2.py: core.data_copy_pad(z[2 * at :], pairs, DataCopyExtParams(1, 2 * count * 4))': {pipe: mte3, calls: 1.0, busy_us: 0.164, wait_us: 0.004}
  bitwise_and:
    task_us: 5.069
    bound: launch
    blocks: 48
    busy_us: {scalar: 1.856, mte2: 1.088, vector: 0.112, mte3: 0.231}
    findings: {'note out-of-bounds at bitwise_and.py: core.data_copy(a, x[at:], count)': 1, 'note out-of-bounds at bitwise_and.py: core.data_copy(b, y[at:], count)': 1, 'note out-of-bounds at bitwise_and.py: core.data_copy(z[at:], both, count)': 1}
    lines:
      'bitwise_and.py: def bitwise_and(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, tilin': {pipe: scalar, calls: 4.0, busy_us: 0.038, wait_us: 1.204}
      'bitwise_and.py: blocks, tile = core.get_tiling_data(tiling).item()': {pipe: mte2, calls: 2.0, busy_us: 0.445, wait_us: 0.441}
      'bitwise_and.py: xs, ys, zs = [core.queue(position, buffers=2, nbytes=tile * 4) for position in (VECIN, VEC': {pipe: scalar, calls: 3.0, busy_us: 0.07, buffers: 2}
      'bitwise_and.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 1.0, busy_us: 0.455}
      'bitwise_and.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 1.0, busy_us: 0.206}
      'bitwise_and.py: a = yield xs.deque(np.int16)': {pipe: vector, calls: 1.0, busy_us: 0.012, wait_us: 0.612}
      'bitwise_and.py: core.and_(both, a, b, 2 * count)': {pipe: vector, calls: 1.0, busy_us: 0.118}
      'bitwise_and.py: both = yield zs.deque(np.int32)': {pipe: mte3, calls: 1.0, busy_us: 0.012, wait_us: 0.662}
      'bitwise_and.py: core.data_copy(z[at:], both, count)': {pipe: mte3, calls: 1.0, busy_us: 0.236}
  add:
    task_us: 5.974
    bound: gm
    blocks: 48
    copy_hidden_percent: 9
    busy_us: {scalar: 2.586, mte2: 2.475, vector: 0.303, mte3: 1.383}
    lines:
      'add.py: def add(': {pipe: scalar, calls: 7.0, busy_us: 0.075, wait_us: 2.035}
      'add.py: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: ys = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: a = yield xs.alloc_tensor(dtype)': {pipe: mte2, calls: 3.33, busy_us: 0.041}
      'add.py: b = yield ys.alloc_tensor(dtype)': {pipe: mte2, calls: 3.33, busy_us: 0.041}
      'add.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 5.33, busy_us: 1.444}
      'add.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 5.33, busy_us: 1.087}
      'add.py: yield xs.enque(a)': {pipe: mte2, calls: 5.33, busy_us: 0.066}
      'add.py: yield ys.enque(b)': {pipe: mte2, calls: 5.33, busy_us: 0.066}
      'add.py: a = yield xs.deque()': {pipe: vector, calls: 5.33, busy_us: 0.066, wait_us: 2.191}
      'add.py: b = yield ys.deque()': {pipe: vector, calls: 5.33, busy_us: 0.066}
      'add.py: c = yield zs.alloc_tensor(dtype)': {pipe: vector, calls: 3.33, busy_us: 0.041}
      'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 5.33, busy_us: 0.333}
      'add.py: yield zs.enque(c)': {pipe: vector, calls: 5.33, busy_us: 0.066}
      'add.py: yield xs.free_tensor(a)': {pipe: vector, calls: 5.33, busy_us: 0.066}
      'add.py: yield ys.free_tensor(b)': {pipe: vector, calls: 5.33, busy_us: 0.066}
      'add.py: c = yield zs.deque()': {pipe: mte3, calls: 5.33, busy_us: 0.066, wait_us: 1.215}
      'add.py: core.data_copy(z[at:], c, count)': {pipe: mte3, calls: 5.33, busy_us: 1.411}
      'add.py: yield zs.free_tensor(c)': {pipe: mte3, calls: 5.33, busy_us: 0.066}
  add-one-buffer:
    task_us: 27.851
    bound: sync
    blocks: 8
    busy_us: {scalar: 8.41, mte2: 12.51, vector: 12.522, mte3: 4.887}
    lines:
      'add.py: def add(': {pipe: scalar, calls: 4.0, busy_us: 0.038, wait_us: 1.647}
      'add.py: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'add.py: ys = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'add.py: zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'add.py: a = yield xs.alloc_tensor(dtype)': {pipe: mte2, calls: 31.0, busy_us: 0.384, wait_us: 12.423}
      'add.py: b = yield ys.alloc_tensor(dtype)': {pipe: mte2, calls: 31.0, busy_us: 0.384}
      'add.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 32.0, busy_us: 10.613}
      'add.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 32.0, busy_us: 2.236}
      'add.py: yield xs.enque(a)': {pipe: mte2, calls: 32.0, busy_us: 0.397}
      'add.py: yield ys.enque(b)': {pipe: mte2, calls: 32.0, busy_us: 0.397}
      'add.py: a = yield xs.deque()': {pipe: vector, calls: 32.0, busy_us: 0.397, wait_us: 12.765}
      'add.py: b = yield ys.deque()': {pipe: vector, calls: 32.0, busy_us: 0.397}
      'add.py: c = yield zs.alloc_tensor(dtype)': {pipe: vector, calls: 31.0, busy_us: 0.384}
      'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 256.0, busy_us: 14.019}
      'add.py: yield zs.enque(c)': {pipe: vector, calls: 32.0, busy_us: 0.397}
      'add.py: yield xs.free_tensor(a)': {pipe: vector, calls: 32.0, busy_us: 0.397}
      'add.py: yield ys.free_tensor(b)': {pipe: vector, calls: 32.0, busy_us: 0.397}
      'add.py: c = yield zs.deque()': {pipe: mte3, calls: 32.0, busy_us: 0.397, wait_us: 20.448}
      'add.py: core.data_copy(z[at:], c, count)': {pipe: mte3, calls: 32.0, busy_us: 5.057}
      'add.py: yield zs.free_tensor(c)': {pipe: mte3, calls: 32.0, busy_us: 0.397}
  add-two-buffers:
    task_us: 15.753
    bound: vector
    blocks: 8
    copy_hidden_percent: 94
    busy_us: {scalar: 8.428, mte2: 12.495, vector: 12.511, mte3: 4.887}
    lines:
      'add.py: def add(': {pipe: scalar, calls: 7.0, busy_us: 0.075, wait_us: 1.249}
      'add.py: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: ys = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: a = yield xs.alloc_tensor(dtype)': {pipe: mte2, calls: 30.0, busy_us: 0.372, wait_us: 0.298}
      'add.py: b = yield ys.alloc_tensor(dtype)': {pipe: mte2, calls: 30.0, busy_us: 0.372}
      'add.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 32.0, busy_us: 10.525}
      'add.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 32.0, busy_us: 2.31}
      'add.py: yield xs.enque(a)': {pipe: mte2, calls: 32.0, busy_us: 0.397}
      'add.py: yield ys.enque(b)': {pipe: mte2, calls: 32.0, busy_us: 0.397}
      'add.py: a = yield xs.deque()': {pipe: vector, calls: 32.0, busy_us: 0.397, wait_us: 0.655}
      'add.py: b = yield ys.deque()': {pipe: vector, calls: 32.0, busy_us: 0.397}
      'add.py: c = yield zs.alloc_tensor(dtype)': {pipe: vector, calls: 30.0, busy_us: 0.372}
      'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 256.0, busy_us: 13.991}
      'add.py: yield zs.enque(c)': {pipe: vector, calls: 32.0, busy_us: 0.397}
      'add.py: yield xs.free_tensor(a)': {pipe: vector, calls: 32.0, busy_us: 0.397}
      'add.py: yield ys.free_tensor(b)': {pipe: vector, calls: 32.0, busy_us: 0.397}
      'add.py: c = yield zs.deque()': {pipe: mte3, calls: 32.0, busy_us: 0.397, wait_us: 8.328}
      'add.py: core.data_copy(z[at:], c, count)': {pipe: mte3, calls: 32.0, busy_us: 5.057}
      'add.py: yield zs.free_tensor(c)': {pipe: mte3, calls: 32.0, busy_us: 0.397}
  add-warm-910b4:
    task_us: 3.275
    bound: sync
    blocks: 40
    copy_hidden_percent: 30
    busy_us: {scalar: 1.829, mte2: 1.014, vector: 0.397, mte3: 1.106}
    lines:
      'add.py: def add(': {pipe: vector, calls: 7.0, busy_us: 0.082, wait_us: 0.382}
      'add.py: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.025, buffers: 2}
      'add.py: ys = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.025, buffers: 2}
      'add.py: zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.025, buffers: 2}
      'add.py: a = yield xs.alloc_tensor(dtype)': {pipe: mte2, calls: 4.4, busy_us: 0.06}
      'add.py: b = yield ys.alloc_tensor(dtype)': {pipe: mte2, calls: 4.4, busy_us: 0.06}
      'add.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 6.4, busy_us: 0.803}
      'add.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 6.4, busy_us: 0.285}
      'add.py: yield xs.enque(a)': {pipe: mte2, calls: 6.4, busy_us: 0.087}
      'add.py: yield ys.enque(b)': {pipe: mte2, calls: 6.4, busy_us: 0.087}
      'add.py: a = yield xs.deque()': {pipe: vector, calls: 6.4, busy_us: 0.087, wait_us: 0.72}
      'add.py: b = yield ys.deque()': {pipe: vector, calls: 6.4, busy_us: 0.087}
      'add.py: c = yield zs.alloc_tensor(dtype)': {pipe: vector, calls: 4.4, busy_us: 0.06}
      'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 6.4, busy_us: 0.435}
      'add.py: yield zs.enque(c)': {pipe: vector, calls: 6.4, busy_us: 0.087}
      'add.py: yield xs.free_tensor(a)': {pipe: vector, calls: 6.4, busy_us: 0.087}
      'add.py: yield ys.free_tensor(b)': {pipe: vector, calls: 6.4, busy_us: 0.087}
      'add.py: c = yield zs.deque()': {pipe: mte3, calls: 6.4, busy_us: 0.087, wait_us: 0.114}
      'add.py: core.data_copy(z[at:], c, count)': {pipe: mte3, calls: 6.4, busy_us: 1.143}
      'add.py: yield zs.free_tensor(c)': {pipe: mte3, calls: 6.4, busy_us: 0.087}
