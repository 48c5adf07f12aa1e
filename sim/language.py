"""The language of Python kernels: the `core` that a kernel is given, and its queues.

Every row of the instruction table is a method of the core, under its name in snake_case.
"""

import functools
import sys
from collections.abc import Callable, Generator
from types import FrameType
from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array, as_dtype
from ascendsim.models.errors import NotModelledError, suggest
from ascendsim.models.isa.call import scalar_of
from ascendsim.models.isa.signature import python_name
from ascendsim.models.isa.table import ROWS, Form, Row
from ascendsim.models.pipes import Pipe
from ascendsim.models.tensors import VECCALC, VECIN, VECOUT, Buffer, GlobalTensor, LocalTensor, TPosition
from ascendsim.sim.arena import ValuesNeeded
from ascendsim.sim.core import Core
from ascendsim.sim.findings import Stop
from ascendsim.sim.queues import Queue
from ascendsim.sim.scalar import READ, WRITE, Touch, read_tiling

Tensor = LocalTensor | GlobalTensor
Steps = Generator[Any, Any, None]  # what a kernel returns


class KernelCore:
    """One block's view of its vector core."""

    def __init__(self, core: Core, site_of: Callable[[FrameType | None], int], own_sites: dict[int, int]) -> None:
        self.block_idx, self.block_num = core.block, len(core.machine.program)
        self._core, self._site_of, self._own_sites = core, site_of, own_sites
        self._frame: FrameType | None = None  # the kernel's own
        self._owed = 0  # the site of a call that the kernel has yet to yield
        self._touches: dict[tuple[int, str, Buffer | None, int], list[int]] = {}

    def queue(self, position: TPosition, buffers: int = 1, nbytes: int = 0, depth: int | None = None) -> "KernelQueue":
        """A TQue at VECIN or VECOUT. Its depth is its buffer count unless given."""
        ends = {VECIN: (TPosition.GM, VECIN), VECOUT: (VECOUT, TPosition.GM)}.get(position, (position, position))
        return self._queue(*ends, depth or buffers, buffers, nbytes, self._enter())

    def queue_bind(
        self, source: TPosition, target: TPosition, buffers: int = 1, nbytes: int = 0, depth: int | None = None
    ) -> "KernelQueue":
        """A TQueBind. From VECIN to VECOUT, it hands a load straight to a store."""
        return self._queue(source, target, depth or buffers, buffers, nbytes, self._enter())

    def buffer(self, dtype: Any, count: int) -> LocalTensor:
        """A TBuf of `count` elements, taken from the same allocator as the queues."""
        self._core.tpipe.is_live = True
        return self._core.tpipe.ub.init_buffers(VECCALC, 1, count * as_dtype(dtype).itemsize, self._enter())[0].get(
            dtype
        )

    def local_tensor(self, dtype: Any, address: int, count: int) -> LocalTensor:
        """A tensor placed by hand at a byte address in UB."""
        nbytes = count * as_dtype(dtype).itemsize
        return self._core.machine.buffer(int(address), int(nbytes), VECCALC, self._enter()).get(dtype)

    def fetch_event_id(self, source: Pipe, target: Pipe) -> int:
        """The lowest id that the queues are not using."""
        return self._core.tpipe.event_ids(source, target).lowest_unused()

    def get_tiling_data(self, tiling: GlobalTensor) -> Any:
        """GET_TILING_DATA: the record at `tiling`, at the cost of its trip through UB."""
        read_tiling(self._core, tiling.address, tiling.dtype.itemsize, self._enter())
        return self._elements(tiling, 0, 1, 1, False)[0].copy()

    def get_value(self, tensor: Tensor, index: int) -> Any:
        site = self._enter(continues_loop=True)
        return self._element(tensor, index, site, READ)[0]

    def set_value(self, tensor: Tensor, index: int, value: Any) -> None:
        site = self._enter(continues_loop=True)
        self._element(tensor, index, site, WRITE)[:] = scalar_of(tensor.dtype, value)

    def get_values(self, tensor: Tensor, count: int, stride: int = 1) -> Array:
        """A scalar loop of `count` GetValue calls. It costs the chip the same, and the simulator far less."""
        return self._loop(tensor, count, stride, self._enter(), READ).copy()

    def set_values(self, tensor: Tensor, values: Array, stride: int = 1) -> None:
        """A scalar loop of SetValue calls."""
        self._loop(tensor, len(values), stride, self._enter(), WRITE)[:] = values

    def __getattr__(self, name: str) -> Callable[..., Any]:
        rows = _rows_by_python_name()
        if name not in rows:
            raise NotModelledError(f"core.{name} is not a call that ascendsim models; {suggest(name, rows)}")
        setattr(KernelCore, name, _method(name, rows[name]))
        return getattr(self, name)  # type: ignore[no-any-return]

    def _enter(self, continues_loop: bool = False) -> int:
        """Begin a call made by the kernel, and return its site."""
        if self._owed:
            raise self._forgot_yield()
        if self._touches and not continues_loop:
            self._close_loop()
        frame = sys._getframe(2)
        if frame is not self._frame:
            return self._site_of(frame)
        site = self._own_sites.get(frame.f_lasti)
        if site is None:
            site = self._own_sites[frame.f_lasti] = self._site_of(frame)
        return site

    def _leave(self, site: int) -> None:
        """The kernel has returned."""
        if self._owed:
            raise self._forgot_yield()
        self._close_loop()
        self._core.tpipe.destroy(site)

    def _forgot_yield(self) -> Stop:
        message = "this call must be yielded, as flags, barriers and queue events all are; write 'yield' before it"
        return self._core.stop("crash", message, self._owed)

    def _queue(
        self, source: TPosition, target: TPosition, depth: int, count: int, nbytes: int, site: int
    ) -> "KernelQueue":
        self._core.tpipe.is_live = True
        return KernelQueue(self, self._core.tpipe.ub.init_queue(source, target, depth, count, nbytes, site))

    def _close_loop(self) -> None:
        touches, self._touches = self._touches, {}
        self._core.touch([Touch(*key, addresses) for key, addresses in touches.items()])

    def _element(self, tensor: Tensor, index: int, site: int, op: str) -> Array:
        size = tensor.dtype.itemsize
        buffer = tensor.buffer if isinstance(tensor, LocalTensor) else None
        element = self._elements(tensor, int(index), 1, 1, settled=bool(self._touches))
        self._touches.setdefault((site, op, buffer, size), []).append(tensor.address + int(index) * size)
        return element

    def _loop(self, tensor: Tensor, count: int, stride: int, site: int, op: str) -> Array:
        size = tensor.dtype.itemsize
        elements = self._elements(tensor, 0, int(count), stride, settled=False)
        if count:
            addresses = range(tensor.address, tensor.address + int(count) * stride * size, stride * size)
            self._core.touch(
                [Touch(site, op, tensor.buffer if isinstance(tensor, LocalTensor) else None, size, addresses)]
            )
        return elements

    def _elements(self, tensor: Tensor, first: int, count: int, stride: int, settled: bool) -> Array:
        """A view of the elements, or a stand-in where they lie outside the kernel's memory."""
        core, arena, size = self._core, self._core.machine.arena, tensor.dtype.itemsize
        memory, offset = core.ub, tensor.address + first * size
        if not settled and core.effects:
            core.settled_ub()
        if isinstance(tensor, GlobalTensor):
            allocation = arena.find(offset)
            if allocation and allocation.window in arena.stale:
                raise ValuesNeeded
            memory, offset = (allocation.data, offset - allocation.address) if allocation else (memory, -1)
        elif not core.effects:
            raise ValuesNeeded
        if not 0 <= offset <= memory.size - ((count - 1) * stride + 1) * size:
            return np.zeros(count, tensor.dtype)
        return np.ndarray(count, tensor.dtype, memory, offset, stride * size)


class KernelQueue:
    """A kernel yields on each of these calls, and gets the tensor back."""

    def __init__(self, core: KernelCore, queue: Queue) -> None:
        self._core, self._queue = core, queue
        self._dtypes: dict[Buffer, Any] = {}

    def alloc_tensor(self, dtype: Any) -> LocalTensor:
        site = self._core._owed = self._core._enter()
        return self._queue.alloc_tensor(site).get(dtype)

    def enque(self, tensor: LocalTensor) -> LocalTensor:
        site = self._core._owed = self._core._enter()
        self._dtypes[tensor.buffer] = tensor.dtype
        self._queue.enque(tensor.buffer, site)
        return tensor

    def deque(self, dtype: Any = None) -> LocalTensor:
        """The oldest tensor, with the dtype that it was enqueued with unless another is given."""
        site = self._core._owed = self._core._enter()
        buffer = self._queue.deque(site)
        return buffer.get(self._dtypes[buffer] if dtype is None else dtype)

    def free_tensor(self, tensor: LocalTensor) -> LocalTensor:
        site = self._core._owed = self._core._enter()
        self._queue.free_tensor(tensor.buffer, site)
        return tensor


@functools.cache
def _rows_by_python_name() -> dict[str, Row]:
    return {python_name(name): row for name, row in ROWS.items()}


def _method(name: str, row: Row) -> Callable[..., Any]:
    # Which form takes arguments of these types, and the defaults that follow them.
    known: dict[tuple[type, ...], tuple[Form, tuple[Any, ...]]] = {}

    def method(self: KernelCore, *arguments: Any, **keywords: Any) -> Any:
        site = self._enter()
        types = tuple(map(type, arguments))
        if keywords or types not in known:
            form, inputs = _choose(name, row, arguments, keywords)
            if not keywords and list not in types:
                known[types] = form, inputs[len(arguments) :]
        else:
            form, defaults = known[types]
            inputs = arguments + defaults
        at, operand = form.operand_at, None
        if at is not None:
            given = inputs[at]
            operand, kind = (given.address, given.kind) if type(given) is GlobalTensor else (given, None)
            inputs = (*inputs[:at], kind, *inputs[at + 1 :])
        answer = self._core.perform(form, inputs, operand, site).answer
        if row.yields:
            self._owed = site
        return answer(self._core.settled_ub()) if answer else None

    return method


def _choose(name: str, row: Row, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Form, tuple[Any, ...]]:
    arguments = tuple(tuple(item) if isinstance(item, list) else item for item in arguments)
    for form in row.forms:
        if (inputs := form.bind(arguments, keywords)) is not None:
            return form, inputs
    given = ", ".join([type(item).__name__ for item in arguments] + [f"{key}=" for key in keywords])
    forms = " or ".join(dict.fromkeys(f"({', '.join(form.names)})" for form in row.forms))
    raise TypeError(f"core.{name} cannot take ({given}); it takes {forms}")
