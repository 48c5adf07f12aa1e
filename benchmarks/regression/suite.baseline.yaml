# Simulated times, written by `ascendsim bench --update`. Those of pipes and lines are means over cores.
version: 1
cases:
  launch_blocking:
    task_us: 3.871
    bound: launch
    blocks: 1
    copy_hidden_percent: 12
    busy_us: {scalar: 3.11, mte2: 1.267, vector: 0.188, mte3: 1.07}
    lines:
      'launch_blocking.py: def launch_blocking(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, l': {pipe: scalar, calls: 7.0, busy_us: 0.066, wait_us: 0.396}
      'launch_blocking.py: xs, ys, zs = [core.queue(position, buffers=2, nbytes=TILE * 2) for position in (VECIN, VEC': {pipe: scalar, calls: 3.0, busy_us: 0.07, buffers: 2}
      'launch_blocking.py: spins = core.get_value(loop, 0)': {pipe: scalar, calls: 2.0, busy_us: 0.1}
      'launch_blocking.py: a = yield xs.alloc_tensor(np.float16)': {pipe: mte2, calls: 6.0, busy_us: 0.065}
      'launch_blocking.py: b = yield ys.alloc_tensor(np.float16)': {pipe: mte2, calls: 6.0, busy_us: 0.065}
      'launch_blocking.py: core.data_copy(a, x[at:], TILE)': {pipe: mte2, calls: 8.0, busy_us: 1.268}
      'launch_blocking.py: core.data_copy(b, y[at:], TILE)': {pipe: mte2, calls: 8.0, busy_us: 0.089}
      'launch_blocking.py: yield xs.enque(a)': {pipe: mte2, calls: 8.0, busy_us: 0.087}
      'launch_blocking.py: yield ys.enque(b)': {pipe: mte2, calls: 8.0, busy_us: 0.087}
      'launch_blocking.py: a = yield xs.deque()': {pipe: vector, calls: 8.0, busy_us: 0.087, wait_us: 1.069}
      'launch_blocking.py: b = yield ys.deque()': {pipe: vector, calls: 8.0, busy_us: 0.087}
      'launch_blocking.py: total = yield zs.alloc_tensor(np.float16)': {pipe: vector, calls: 6.0, busy_us: 0.065}
      'launch_blocking.py: core.add(total, a, b, TILE)': {pipe: vector, calls: 8.0, busy_us: 0.234}
      'launch_blocking.py: yield zs.enque(total)': {pipe: vector, calls: 8.0, busy_us: 0.087}
      'launch_blocking.py: yield xs.free_tensor(a)': {pipe: vector, calls: 8.0, busy_us: 0.087}
      'launch_blocking.py: yield ys.free_tensor(b)': {pipe: vector, calls: 8.0, busy_us: 0.087}
      'launch_blocking.py: total = yield zs.deque()': {pipe: mte3, calls: 8.0, busy_us: 0.087, wait_us: 0.267}
      'launch_blocking.py: core.data_copy(z[at:], total, TILE)': {pipe: mte3, calls: 8.0, busy_us: 1.115}
      'launch_blocking.py: yield zs.free_tensor(total)': {pipe: mte3, calls: 8.0, busy_us: 0.087}
  launch_blocking-vector-bound:
    task_us: 26.586
    bound: vector
    blocks: 1
    copy_hidden_percent: 61
    busy_us: {scalar: 12.864, mte2: 1.924, vector: 23.183, mte3: 1.086}
    lines:
      'launch_blocking.py: def launch_blocking(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, l': {pipe: scalar, calls: 7.0, busy_us: 0.066, wait_us: 0.576}
      'launch_blocking.py: xs, ys, zs = [core.queue(position, buffers=2, nbytes=TILE * 2) for position in (VECIN, VEC': {pipe: scalar, calls: 3.0, busy_us: 0.07, buffers: 2}
      'launch_blocking.py: core.data_copy(a, x[at:], TILE)': {pipe: mte2, calls: 8.0, busy_us: 1.924}
      'launch_blocking.py: a = yield xs.deque()': {pipe: vector, calls: 8.0, busy_us: 0.087, wait_us: 0.788}
      'launch_blocking.py: core.add(total, a, b, TILE)': {pipe: vector, calls: 1600.0, busy_us: 32.983}
      'launch_blocking.py: total = yield zs.deque()': {pipe: mte3, calls: 8.0, busy_us: 0.087, wait_us: 1.649}
      'launch_blocking.py: core.data_copy(z[at:], total, TILE)': {pipe: mte3, calls: 8.0, busy_us: 1.13}
  csrot:
    task_us: 7.607
    bound: mte2
    blocks: 8
    copy_hidden_percent: 43
    busy_us: {scalar: 2.234, mte2: 4.485, vector: 2.217, mte3: 2.996}
    lines:
      'csrot.py: yield core.wait_flag(MTE3, MTE2, side)': {pipe: mte2, calls: 7.0, busy_us: 0.004, wait_us: 0.257}
      'csrot.py: core.data_copy_pad(old_x, x[at:], exact, DataCopyPadExtParams())': {pipe: mte2, calls: 7.0, busy_us: 2.953}
      'csrot.py: core.data_copy_pad(old_y, y[at:], exact, DataCopyPadExtParams())': {pipe: mte2, calls: 7.0, busy_us: 1.695}
      'csrot.py: yield core.wait_flag(MTE2, V, 0)': {pipe: vector, calls: 7.0, busy_us: 0.004, wait_us: 1.725}
      'csrot.py: core.muls(new_x, old_x, cos, LANES, repeats, UnaryRepeatParams())': {pipe: vector, calls: 7.0, busy_us: 0.449}
      'csrot.py: core.muls(new_y, old_x, -sin, LANES, repeats, UnaryRepeatParams())': {pipe: vector, calls: 7.0, busy_us: 0.411}
      'csrot.py: yield core.wait_flag(MTE2, V, 1)': {pipe: vector, calls: 7.0, busy_us: 0.004, wait_us: 0.83}
      'csrot.py: core.axpy(new_x, old_y, sin, repeats * LANES)': {pipe: vector, calls: 7.0, busy_us: 0.776}
      'csrot.py: core.axpy(new_y, old_y, cos, repeats * LANES)': {pipe: vector, calls: 7.0, busy_us: 0.737}
      'csrot.py: yield core.wait_flag(V, MTE3, side)': {pipe: mte3, calls: 7.0, busy_us: 0.004, wait_us: 2.074}
      'csrot.py: core.data_copy_pad(x[at:], new_x, exact)': {pipe: mte3, calls: 7.0, busy_us: 1.9}
      'csrot.py: core.data_copy_pad(y[at:], new_y, exact)': {pipe: mte3, calls: 7.0, busy_us: 1.259}
      'csrot.py: yield core.wait_flag(MTE3, MTE2, 0)': {pipe: mte2, calls: 1.0, busy_us: 0.001, wait_us: 0.308}
      'csrot.py: yield core.wait_flag(MTE3, MTE2, 1)': {pipe: mte2, calls: 1.0, busy_us: 0.001, wait_us: 0.065}
  sswap:
    task_us: 4.16
    bound: launch
    blocks: 48
    busy_us: {scalar: 1.85, mte2: 0.381, vector: 0.0, mte3: 0.233}
    lines:
      'sswap.py: def sswap(core: KernelCore, x: GlobalTensor, y: GlobalTensor, n: int, tile: int) -> Steps:': {pipe: scalar, calls: 3.0, busy_us: 0.022, wait_us: 0.759}
      'sswap.py: xs = core.queue_bind(VECIN, VECOUT, buffers=1, nbytes=tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'sswap.py: ys = core.queue_bind(VECIN, VECOUT, buffers=1, nbytes=tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'sswap.py: core.data_copy(a, x[at:], whole)': {pipe: mte2, calls: 1.0, busy_us: 0.312}
      'sswap.py: core.data_copy(b, y[at:], whole)': {pipe: mte2, calls: 1.0, busy_us: 0.08}
      'sswap.py: a = yield xs.deque()': {pipe: mte3, calls: 1.0, busy_us: 0.011, wait_us: 0.346}
      'sswap.py: core.data_copy(y[at:], a, whole)': {pipe: mte3, calls: 1.0, busy_us: 0.187}
      'sswap.py: core.data_copy(x[at:], b, whole)': {pipe: mte3, calls: 1.0, busy_us: 0.057}
  pack_v2:
    task_us: 25.4
    bound: scalar
    blocks: 1
    busy_us: {scalar: 24.235, mte2: 0.534, vector: 0.0, mte3: 0.18}
    lines:
      'pack_v2.py: def pack_v2(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, tiling: G': {pipe: vector, calls: 4.0, busy_us: 0.033, wait_us: 0.28}
      'pack_v2.py: n, tile = core.get_tiling_data(tiling).item()': {pipe: mte2, calls: 2.0, busy_us: 0.243, wait_us: 0.238}
      'pack_v2.py: xs = core.queue(VECIN, buffers=2, nbytes=tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'pack_v2.py: ys = core.queue(VECIN, buffers=2, nbytes=tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'pack_v2.py: zs = core.queue(VECOUT, buffers=2, nbytes=2 * tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'pack_v2.py: core.data_copy_pad(local, source, DataCopyExtParams(1, count * 4), DataCopyPadExtParams())': {pipe: mte2, calls: 2.0, busy_us: 0.323}
      'pack_v2.py: a = yield xs.deque()': {pipe: vector, calls: 1.0, busy_us: 0.011, wait_us: 0.259}
      'pack_v2.py: evens, odds = core.get_values(a, count), core.get_values(b, count)': {pipe: scalar, calls: 2.0, busy_us: 15.661, wait_us: 0.247}
      'pack_v2.py: core.set_values(pairs, evens, stride=2)': {pipe: scalar, calls: 1.0, busy_us: 3.306}
      'pack_v2.py: core.set_values(pairs[1:], odds, stride=2)': {pipe: scalar, calls: 1.0, busy_us: 3.306}
      'pack_v2.py: core.data_copy_pad(z[2 * at :], pairs, DataCopyExtParams(1, 2 * count * 4))': {pipe: mte3, calls: 1.0, busy_us: 0.193, wait_us: 0.004}
  bitwise_and:
    task_us: 5.291
    bound: launch
    blocks: 48
    busy_us: {scalar: 1.948, mte2: 1.048, vector: 0.112, mte3: 0.259}
    findings: {'note out-of-bounds at bitwise_and.py: core.data_copy(a, x[at:], count)': 1, 'note out-of-bounds at bitwise_and.py: core.data_copy(b, y[at:], count)': 1, 'note out-of-bounds at bitwise_and.py: core.data_copy(z[at:], both, count)': 1}
    lines:
      'bitwise_and.py: def bitwise_and(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, tilin': {pipe: scalar, calls: 4.0, busy_us: 0.033, wait_us: 1.316}
      'bitwise_and.py: blocks, tile = core.get_tiling_data(tiling).item()': {pipe: mte2, calls: 2.0, busy_us: 0.363, wait_us: 0.357}
      'bitwise_and.py: xs, ys, zs = [core.queue(position, buffers=2, nbytes=tile * 4) for position in (VECIN, VEC': {pipe: scalar, calls: 3.0, busy_us: 0.07, buffers: 2}
      'bitwise_and.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 1.0, busy_us: 0.471}
      'bitwise_and.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 1.0, busy_us: 0.234}
      'bitwise_and.py: a = yield xs.deque(np.int16)': {pipe: vector, calls: 1.0, busy_us: 0.011, wait_us: 0.659}
      'bitwise_and.py: core.and_(both, a, b, 2 * count)': {pipe: vector, calls: 1.0, busy_us: 0.118}
      'bitwise_and.py: both = yield zs.deque(np.int32)': {pipe: mte3, calls: 1.0, busy_us: 0.011, wait_us: 0.716}
      'bitwise_and.py: core.data_copy(z[at:], both, count)': {pipe: mte3, calls: 1.0, busy_us: 0.264}
  add:
    task_us: 6.149
    bound: gm
    blocks: 48
    copy_hidden_percent: 10
    busy_us: {scalar: 2.602, mte2: 2.327, vector: 0.303, mte3: 1.469}
    lines:
      'add.py: def add(': {pipe: scalar, calls: 7.0, busy_us: 0.066, wait_us: 2.04}
      'add.py: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: ys = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: a = yield xs.alloc_tensor(dtype)': {pipe: mte2, calls: 3.33, busy_us: 0.036}
      'add.py: b = yield ys.alloc_tensor(dtype)': {pipe: mte2, calls: 3.33, busy_us: 0.036}
      'add.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 5.33, busy_us: 1.371}
      'add.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 5.33, busy_us: 1.015}
      'add.py: yield xs.enque(a)': {pipe: mte2, calls: 5.33, busy_us: 0.058}
      'add.py: yield ys.enque(b)': {pipe: mte2, calls: 5.33, busy_us: 0.058}
      'add.py: a = yield xs.deque()': {pipe: vector, calls: 5.33, busy_us: 0.058, wait_us: 2.046}
      'add.py: b = yield ys.deque()': {pipe: vector, calls: 5.33, busy_us: 0.058}
      'add.py: c = yield zs.alloc_tensor(dtype)': {pipe: vector, calls: 3.33, busy_us: 0.036}
      'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 5.33, busy_us: 0.334}
      'add.py: yield zs.enque(c)': {pipe: vector, calls: 5.33, busy_us: 0.058}
      'add.py: yield xs.free_tensor(a)': {pipe: vector, calls: 5.33, busy_us: 0.058}
      'add.py: yield ys.free_tensor(b)': {pipe: vector, calls: 5.33, busy_us: 0.058}
      'add.py: c = yield zs.deque()': {pipe: mte3, calls: 5.33, busy_us: 0.058, wait_us: 1.032}
      'add.py: core.data_copy(z[at:], c, count)': {pipe: mte3, calls: 5.33, busy_us: 1.499}
      'add.py: yield zs.free_tensor(c)': {pipe: mte3, calls: 5.33, busy_us: 0.058}
  add-one-buffer:
    task_us: 27.922
    bound: sync
    blocks: 8
    busy_us: {scalar: 8.028, mte2: 12.458, vector: 12.52, mte3: 5.792}
    lines:
      'add.py: def add(': {pipe: scalar, calls: 4.0, busy_us: 0.033, wait_us: 1.704}
      'add.py: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'add.py: ys = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'add.py: zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'add.py: a = yield xs.alloc_tensor(dtype)': {pipe: mte2, calls: 31.0, busy_us: 0.337, wait_us: 12.384}
      'add.py: b = yield ys.alloc_tensor(dtype)': {pipe: mte2, calls: 31.0, busy_us: 0.337}
      'add.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 32.0, busy_us: 10.36}
      'add.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 32.0, busy_us: 2.455}
      'add.py: yield xs.enque(a)': {pipe: mte2, calls: 32.0, busy_us: 0.348}
      'add.py: yield ys.enque(b)': {pipe: mte2, calls: 32.0, busy_us: 0.348}
      'add.py: a = yield xs.deque()': {pipe: vector, calls: 32.0, busy_us: 0.348, wait_us: 12.679}
      'add.py: b = yield ys.deque()': {pipe: vector, calls: 32.0, busy_us: 0.348}
      'add.py: c = yield zs.alloc_tensor(dtype)': {pipe: vector, calls: 31.0, busy_us: 0.337}
      'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 256.0, busy_us: 14.088}
      'add.py: yield zs.enque(c)': {pipe: vector, calls: 32.0, busy_us: 0.348}
      'add.py: yield xs.free_tensor(a)': {pipe: vector, calls: 32.0, busy_us: 0.348}
      'add.py: yield ys.free_tensor(b)': {pipe: vector, calls: 32.0, busy_us: 0.348}
      'add.py: c = yield zs.deque()': {pipe: mte3, calls: 32.0, busy_us: 0.348, wait_us: 19.49}
      'add.py: core.data_copy(z[at:], c, count)': {pipe: mte3, calls: 32.0, busy_us: 5.97}
      'add.py: yield zs.free_tensor(c)': {pipe: mte3, calls: 32.0, busy_us: 0.348}
  add-two-buffers:
    task_us: 15.841
    bound: vector
    blocks: 8
    copy_hidden_percent: 94
    busy_us: {scalar: 8.045, mte2: 12.401, vector: 12.507, mte3: 5.792}
    lines:
      'add.py: def add(': {pipe: scalar, calls: 7.0, busy_us: 0.066, wait_us: 1.313}
      'add.py: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: ys = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: a = yield xs.alloc_tensor(dtype)': {pipe: mte2, calls: 30.0, busy_us: 0.326, wait_us: 0.311}
      'add.py: b = yield ys.alloc_tensor(dtype)': {pipe: mte2, calls: 30.0, busy_us: 0.326}
      'add.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 32.0, busy_us: 10.238}
      'add.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 32.0, busy_us: 2.519}
      'add.py: yield xs.enque(a)': {pipe: mte2, calls: 32.0, busy_us: 0.348}
      'add.py: yield ys.enque(b)': {pipe: mte2, calls: 32.0, busy_us: 0.348}
      'add.py: a = yield xs.deque()': {pipe: vector, calls: 32.0, busy_us: 0.348, wait_us: 0.586}
      'add.py: b = yield ys.deque()': {pipe: vector, calls: 32.0, busy_us: 0.348}
      'add.py: c = yield zs.alloc_tensor(dtype)': {pipe: vector, calls: 30.0, busy_us: 0.326}
      'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 256.0, busy_us: 14.058}
      'add.py: yield zs.enque(c)': {pipe: vector, calls: 32.0, busy_us: 0.348}
      'add.py: yield xs.free_tensor(a)': {pipe: vector, calls: 32.0, busy_us: 0.348}
      'add.py: yield ys.free_tensor(b)': {pipe: vector, calls: 32.0, busy_us: 0.348}
      'add.py: c = yield zs.deque()': {pipe: mte3, calls: 32.0, busy_us: 0.348, wait_us: 7.384}
      'add.py: core.data_copy(z[at:], c, count)': {pipe: mte3, calls: 32.0, busy_us: 5.97}
      'add.py: yield zs.free_tensor(c)': {pipe: mte3, calls: 32.0, busy_us: 0.348}
  add-warm-910b4:
    task_us: 3.341
    bound: sync
    blocks: 40
    copy_hidden_percent: 30
    busy_us: {scalar: 1.632, mte2: 1.065, vector: 0.397, mte3: 1.074}
    lines:
      'add.py: def add(': {pipe: scalar, calls: 7.0, busy_us: 0.072, wait_us: 0.534}
      'add.py: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.025, buffers: 2}
      'add.py: ys = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.025, buffers: 2}
      'add.py: zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.025, buffers: 2}
      'add.py: a = yield xs.alloc_tensor(dtype)': {pipe: mte2, calls: 4.4, busy_us: 0.052}
      'add.py: b = yield ys.alloc_tensor(dtype)': {pipe: mte2, calls: 4.4, busy_us: 0.052}
      'add.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 6.4, busy_us: 0.797}
      'add.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 6.4, busy_us: 0.346}
      'add.py: yield xs.enque(a)': {pipe: mte2, calls: 6.4, busy_us: 0.076}
      'add.py: yield ys.enque(b)': {pipe: mte2, calls: 6.4, busy_us: 0.076}
      'add.py: a = yield xs.deque()': {pipe: vector, calls: 6.4, busy_us: 0.076, wait_us: 0.693}
      'add.py: b = yield ys.deque()': {pipe: vector, calls: 6.4, busy_us: 0.076}
      'add.py: c = yield zs.alloc_tensor(dtype)': {pipe: vector, calls: 4.4, busy_us: 0.052}
      'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 6.4, busy_us: 0.437}
      'add.py: yield zs.enque(c)': {pipe: vector, calls: 6.4, busy_us: 0.076}
      'add.py: yield xs.free_tensor(a)': {pipe: vector, calls: 6.4, busy_us: 0.076}
      'add.py: yield ys.free_tensor(b)': {pipe: vector, calls: 6.4, busy_us: 0.076}
      'add.py: c = yield zs.deque()': {pipe: mte3, calls: 6.4, busy_us: 0.076, wait_us: 0.142}
      'add.py: core.data_copy(z[at:], c, count)': {pipe: mte3, calls: 6.4, busy_us: 1.113}
      'add.py: yield zs.free_tensor(c)': {pipe: mte3, calls: 6.4, busy_us: 0.076}
