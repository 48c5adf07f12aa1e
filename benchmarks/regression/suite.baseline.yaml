# Simulated times, written by `ascendsim bench --update`. Those of pipes and lines are means over cores.
version: 1
cases:
  launch_blocking:
    task_us: 3.556
    bound: launch
    blocks: 1
    copy_hidden_percent: 10
    busy_us: {scalar: 2.008, mte2: 1.09, vector: 0.116, mte3: 0.52}
    lines:
      'launch_blocking.py: def launch_blocking(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, l': {pipe: scalar, calls: 7.0, busy_us: 0.004, wait_us: 0.781}
      'launch_blocking.py: xs, ys, zs = [core.queue(position, buffers=2, nbytes=TILE * 2) for position in (VECIN, VEC': {pipe: scalar, calls: 3.0, busy_us: 0.07, buffers: 2}
      'launch_blocking.py: spins = core.get_value(loop, 0)': {pipe: scalar, calls: 2.0, busy_us: 0.1}
      'launch_blocking.py: core.data_copy(a, x[at:], TILE)': {pipe: mte2, calls: 8.0, busy_us: 1.09}
      'launch_blocking.py: core.data_copy(b, y[at:], TILE)': {pipe: mte2, calls: 8.0, busy_us: 0.08}
      'launch_blocking.py: a = yield xs.deque()': {pipe: vector, calls: 8.0, busy_us: 0.004, wait_us: 0.985}
      'launch_blocking.py: core.add(total, a, b, TILE)': {pipe: vector, calls: 8.0, busy_us: 0.157}
      'launch_blocking.py: total = yield zs.deque()': {pipe: mte3, calls: 8.0, busy_us: 0.004, wait_us: 0.681}
      'launch_blocking.py: core.data_copy(z[at:], total, TILE)': {pipe: mte3, calls: 8.0, busy_us: 0.56}
  launch_blocking-vector-bound:
    task_us: 26.116
    bound: vector
    blocks: 1
    copy_hidden_percent: 75
    busy_us: {scalar: 10.851, mte2: 2.0, vector: 23.111, mte3: 0.84}
    lines:
      'launch_blocking.py: def launch_blocking(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, l': {pipe: scalar, calls: 7.0, busy_us: 0.004, wait_us: 0.649}
      'launch_blocking.py: xs, ys, zs = [core.queue(position, buffers=2, nbytes=TILE * 2) for position in (VECIN, VEC': {pipe: scalar, calls: 3.0, busy_us: 0.07, buffers: 2}
      'launch_blocking.py: core.data_copy(a, x[at:], TILE)': {pipe: mte2, calls: 8.0, busy_us: 2.0}
      'launch_blocking.py: a = yield xs.deque()': {pipe: vector, calls: 8.0, busy_us: 0.004, wait_us: 0.549}
      'launch_blocking.py: core.add(total, a, b, TILE)': {pipe: vector, calls: 1600.0, busy_us: 31.996}
      'launch_blocking.py: total = yield zs.deque()': {pipe: mte3, calls: 8.0, busy_us: 0.004, wait_us: 1.8}
      'launch_blocking.py: core.data_copy(z[at:], total, TILE)': {pipe: mte3, calls: 8.0, busy_us: 0.88}
  csrot:
    task_us: 7.282
    bound: mte2
    blocks: 8
    copy_hidden_percent: 45
    busy_us: {scalar: 2.126, mte2: 4.322, vector: 2.213, mte3: 2.876}
    lines:
      'csrot.py: yield core.wait_flag(MTE3, MTE2, side)': {pipe: mte2, calls: 7.0, busy_us: 0.004, wait_us: 0.244}
      'csrot.py: core.data_copy_pad(old_x, x[at:], exact, DataCopyPadExtParams())': {pipe: mte2, calls: 7.0, busy_us: 2.928}
      'csrot.py: core.data_copy_pad(old_y, y[at:], exact, DataCopyPadExtParams())': {pipe: mte2, calls: 7.0, busy_us: 1.558}
      'csrot.py: yield core.wait_flag(MTE2, V, 0)': {pipe: vector, calls: 7.0, busy_us: 0.004, wait_us: 1.694}
      'csrot.py: core.muls(new_x, old_x, cos, LANES, repeats, UnaryRepeatParams())': {pipe: vector, calls: 7.0, busy_us: 0.441}
      'csrot.py: core.muls(new_y, old_x, -sin, LANES, repeats, UnaryRepeatParams())': {pipe: vector, calls: 7.0, busy_us: 0.407}
      'csrot.py: yield core.wait_flag(MTE2, V, 1)': {pipe: vector, calls: 7.0, busy_us: 0.004, wait_us: 0.689}
      'csrot.py: core.axpy(new_x, old_y, sin, repeats * LANES)': {pipe: vector, calls: 7.0, busy_us: 0.772}
      'csrot.py: core.axpy(new_y, old_y, cos, repeats * LANES)': {pipe: vector, calls: 7.0, busy_us: 0.733}
      'csrot.py: yield core.wait_flag(V, MTE3, side)': {pipe: mte3, calls: 7.0, busy_us: 0.004, wait_us: 1.991}
      'csrot.py: core.data_copy_pad(x[at:], new_x, exact)': {pipe: mte3, calls: 7.0, busy_us: 1.794}
      'csrot.py: core.data_copy_pad(y[at:], new_y, exact)': {pipe: mte3, calls: 7.0, busy_us: 1.245}
      'csrot.py: yield core.wait_flag(MTE3, MTE2, 0)': {pipe: mte2, calls: 1.0, busy_us: 0.001, wait_us: 0.303}
      'csrot.py: yield core.wait_flag(MTE3, MTE2, 1)': {pipe: mte2, calls: 1.0, busy_us: 0.001, wait_us: 0.039}
  sswap:
    task_us: 3.864
    bound: launch
    blocks: 48
    busy_us: {scalar: 1.672, mte2: 0.382, vector: 0.0, mte3: 0.205}
    lines:
      'sswap.py: def sswap(core: KernelCore, x: GlobalTensor, y: GlobalTensor, n: int, tile: int) -> Steps:': {pipe: scalar, calls: 3.0, busy_us: 0.002, wait_us: 0.785}
      'sswap.py: xs = core.queue_bind(VECIN, VECOUT, buffers=1, nbytes=tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'sswap.py: ys = core.queue_bind(VECIN, VECOUT, buffers=1, nbytes=tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'sswap.py: core.data_copy(a, x[at:], whole)': {pipe: mte2, calls: 1.0, busy_us: 0.318}
      'sswap.py: core.data_copy(b, y[at:], whole)': {pipe: mte2, calls: 1.0, busy_us: 0.074}
      'sswap.py: a = yield xs.deque()': {pipe: mte3, calls: 1.0, busy_us: 0.001, wait_us: 0.378}
      'sswap.py: core.data_copy(y[at:], a, whole)': {pipe: mte3, calls: 1.0, busy_us: 0.158}
      'sswap.py: core.data_copy(x[at:], b, whole)': {pipe: mte3, calls: 1.0, busy_us: 0.058}
  pack_v2:
    task_us: 25.22
    bound: scalar
    blocks: 1
    busy_us: {scalar: 23.989, mte2: 0.549, vector: 0.0, mte3: 0.151}
    lines:
      'pack_v2.py: def pack_v2(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, tiling: G': {pipe: vector, calls: 4.0, busy_us: 0.002, wait_us: 0.303}
      'pack_v2.py: n, tile = core.get_tiling_data(tiling).item()': {pipe: mte2, calls: 2.0, busy_us: 0.253, wait_us: 0.247}
      'pack_v2.py: xs = core.queue(VECIN, buffers=2, nbytes=tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'pack_v2.py: ys = core.queue(VECIN, buffers=2, nbytes=tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'pack_v2.py: zs = core.queue(VECOUT, buffers=2, nbytes=2 * tile * 4)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'pack_v2.py: core.data_copy_pad(local, source, DataCopyExtParams(1, count * 4), DataCopyPadExtParams())': {pipe: mte2, calls: 2.0, busy_us: 0.327}
      'pack_v2.py: a = yield xs.deque()': {pipe: vector, calls: 1.0, busy_us: 0.001, wait_us: 0.294}
      'pack_v2.py: evens, odds = core.get_values(a, count), core.get_values(b, count)': {pipe: scalar, calls: 2.0, busy_us: 15.572, wait_us: 0.292}
      'pack_v2.py: core.set_values(pairs, evens, stride=2)': {pipe: scalar, calls: 1.0, busy_us: 3.337}
      'pack_v2.py: core.set_values(pairs[1:], odds, stride=2)': {pipe: scalar, calls: 1.0, busy_us: 3.337}
      'pack_v2.py: core.data_copy_pad(z[2 * at :], pairs, DataCopyExtParams(1, 2 * count * 4))': {pipe: mte3, calls: 1.0, busy_us: 0.163, wait_us: 0.002}
  bitwise_and:
    task_us: 5.001
    bound: launch
    blocks: 48
    busy_us: {scalar: 1.727, mte2: 1.043, vector: 0.103, mte3: 0.232}
    findings: {'note out-of-bounds at bitwise_and.py: core.data_copy(a, x[at:], count)': 1, 'note out-of-bounds at bitwise_and.py: core.data_copy(b, y[at:], count)': 1, 'note out-of-bounds at bitwise_and.py: core.data_copy(z[at:], both, count)': 1}
    lines:
      'bitwise_and.py: def bitwise_and(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, tilin': {pipe: scalar, calls: 4.0, busy_us: 0.002, wait_us: 1.346}
      'bitwise_and.py: blocks, tile = core.get_tiling_data(tiling).item()': {pipe: mte2, calls: 2.0, busy_us: 0.376, wait_us: 0.371}
      'bitwise_and.py: xs, ys, zs = [core.queue(position, buffers=2, nbytes=tile * 4) for position in (VECIN, VEC': {pipe: scalar, calls: 3.0, busy_us: 0.07, buffers: 2}
      'bitwise_and.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 1.0, busy_us: 0.467}
      'bitwise_and.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 1.0, busy_us: 0.217}
      'bitwise_and.py: a = yield xs.deque(np.int16)': {pipe: vector, calls: 1.0, busy_us: 0.001, wait_us: 0.671}
      'bitwise_and.py: core.and_(both, a, b, 2 * count)': {pipe: vector, calls: 1.0, busy_us: 0.108}
      'bitwise_and.py: both = yield zs.deque(np.int32)': {pipe: mte3, calls: 1.0, busy_us: 0.001, wait_us: 0.77}
      'bitwise_and.py: core.data_copy(z[at:], both, count)': {pipe: mte3, calls: 1.0, busy_us: 0.237}
  add:
    task_us: 5.981
    bound: gm
    blocks: 48
    copy_hidden_percent: 8
    busy_us: {scalar: 1.836, mte2: 2.431, vector: 0.255, mte3: 0.806}
    lines:
      'add.py: def add(': {pipe: scalar, calls: 7.0, busy_us: 0.004, wait_us: 2.235}
      'add.py: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: ys = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 5.33, busy_us: 1.424}
      'add.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 5.33, busy_us: 1.06}
      'add.py: a = yield xs.deque()': {pipe: vector, calls: 5.33, busy_us: 0.003, wait_us: 2.22}
      'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 5.33, busy_us: 0.283}
      'add.py: c = yield zs.deque()': {pipe: mte3, calls: 5.33, busy_us: 0.003, wait_us: 1.817}
      'add.py: core.data_copy(z[at:], c, count)': {pipe: mte3, calls: 5.33, busy_us: 0.832}
  add-one-buffer:
    task_us: 27.662
    bound: sync
    blocks: 8
    busy_us: {scalar: 3.773, mte2: 12.682, vector: 12.231, mte3: 4.855}
    lines:
      'add.py: def add(': {pipe: scalar, calls: 4.0, busy_us: 0.002, wait_us: 1.681}
      'add.py: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'add.py: ys = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'add.py: zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.012, buffers: 1}
      'add.py: a = yield xs.alloc_tensor(dtype)': {pipe: mte2, calls: 31.0, busy_us: 0.017, wait_us: 12.056}
      'add.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 32.0, busy_us: 10.733}
      'add.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 32.0, busy_us: 2.269}
      'add.py: a = yield xs.deque()': {pipe: vector, calls: 32.0, busy_us: 0.018, wait_us: 12.885}
      'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 256.0, busy_us: 13.653}
      'add.py: c = yield zs.deque()': {pipe: mte3, calls: 32.0, busy_us: 0.018, wait_us: 20.369}
      'add.py: core.data_copy(z[at:], c, count)': {pipe: mte3, calls: 32.0, busy_us: 5.015}
  add-two-buffers:
    task_us: 15.662
    bound: mte2
    blocks: 8
    copy_hidden_percent: 92
    busy_us: {scalar: 3.791, mte2: 12.411, vector: 12.221, mte3: 4.855}
    lines:
      'add.py: def add(': {pipe: scalar, calls: 7.0, busy_us: 0.004, wait_us: 1.285}
      'add.py: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: ys = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.023, buffers: 2}
      'add.py: a = yield xs.alloc_tensor(dtype)': {pipe: mte2, calls: 30.0, busy_us: 0.017, wait_us: 0.285}
      'add.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 32.0, busy_us: 10.388}
      'add.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 32.0, busy_us: 2.343}
      'add.py: a = yield xs.deque()': {pipe: vector, calls: 32.0, busy_us: 0.018, wait_us: 0.873}
      'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 256.0, busy_us: 13.625}
      'add.py: c = yield zs.deque()': {pipe: mte3, calls: 32.0, busy_us: 0.018, wait_us: 8.347}
      'add.py: core.data_copy(z[at:], c, count)': {pipe: mte3, calls: 32.0, busy_us: 5.015}
  add-warm-910b4:
    task_us: 3.145
    bound: sync
    blocks: 40
    copy_hidden_percent: 25
    busy_us: {scalar: 0.744, mte2: 1.077, vector: 0.334, mte3: 0.807}
    lines:
      'add.py: def add(': {pipe: scalar, calls: 7.0, busy_us: 0.004, wait_us: 1.09}
      'add.py: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.025, buffers: 2}
      'add.py: ys = core.queue(VECIN, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.025, buffers: 2}
      'add.py: zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)': {pipe: scalar, calls: 1.0, busy_us: 0.025, buffers: 2}
      'add.py: core.data_copy(a, x[at:], count)': {pipe: mte2, calls: 6.4, busy_us: 0.729}
      'add.py: core.data_copy(b, y[at:], count)': {pipe: mte2, calls: 6.4, busy_us: 0.419}
      'add.py: a = yield xs.deque()': {pipe: vector, calls: 6.4, busy_us: 0.004, wait_us: 0.792}
      'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 6.4, busy_us: 0.37}
      'add.py: c = yield zs.deque()': {pipe: mte3, calls: 6.4, busy_us: 0.004, wait_us: 0.47}
      'add.py: core.data_copy(z[at:], c, count)': {pipe: mte3, calls: 6.4, busy_us: 0.842}
