"""TPipe, TQue and TBuf. A queue call does some bookkeeping and puts at most one set or wait on a pipe."""

from collections import deque
from typing import TYPE_CHECKING

from ascendsim.models.errors import NotModelledError
from ascendsim.models.footprint import align_up
from ascendsim.models.instruction import barrier, flag_pair, scalar_call
from ascendsim.models.isa.call import Modes
from ascendsim.models.pipes import ALL, EVENT_IDS, MTE2, MTE3, Flag, Pipe, V
from ascendsim.models.tensors import UB_POSITIONS, VECCALC, Buffer, TPosition
from ascendsim.sim.findings import line

if TYPE_CHECKING:
    from ascendsim.sim.core import Core

MAX_BUFFERS = 64
_MAX_IDS = 128


class EventIds:
    """The ids of one event. They are taken and returned in program order, so timing never affects them."""

    __slots__ = ("pairs", "source", "taken", "target")

    def __init__(self, source: Pipe, target: Pipe) -> None:
        self.source, self.target = source, target
        self.taken = 0  # one bit for each id
        self.pairs = [flag_pair(Flag(source, target, event_id), "queue") for event_id in range(EVENT_IDS)]

    def lowest_unused(self) -> int:
        return (self.taken + 1 & ~self.taken).bit_length() - 1

    def take(self, core: "Core", site: int) -> int:
        taken = self.taken
        event_id = (taken + 1 & ~taken).bit_length() - 1
        self.taken = taken | 1 << event_id
        if event_id >= EVENT_IDS:
            event = f"{self.source.name}_{self.target.name}"
            message = f"all {EVENT_IDS} ids of {event} are in use; use fewer queue buffers, or release ids sooner"
            stop = core.stop("queue-misuse", message, site)
            if event_id >= _MAX_IDS:
                raise stop
            self.pairs += [
                flag_pair(Flag(self.source, self.target, more), "queue") for more in range(len(self.pairs), _MAX_IDS)
            ]
        return event_id

    def release(self, event_id: int) -> None:
        self.taken &= ~(1 << event_id)


def ready_event(source: TPosition, target: TPosition) -> tuple[Pipe, Pipe]:
    """The event that hands a buffer on. It follows from the positions alone."""
    for position in (source, target):
        if position not in (*UB_POSITIONS, TPosition.GM):
            raise NotModelledError(f"a queue at TPosition::{position.name} needs a cube core, which is not modelled")
    return (MTE2, V) if source == TPosition.GM else (V, MTE3) if target == TPosition.GM else (MTE2, MTE3)


class Queue:
    def __init__(self, core: "Core", buffers: list[Buffer], event: tuple[Pipe, Pipe], depth: int, site: int) -> None:
        self._core, self._buffers, self._depth, self._site = core, buffers, depth or len(buffers), site
        self._record, self._freed = core.program.append, core.freed
        self._ready, self._free = core.tpipe.event_ids(*event), core.tpipe.event_ids(event[1], event[0])
        self._unused = set(buffers)
        self._cursor = 0
        self._free_ids: dict[Buffer, int] = {}  # of buffers whose free event has been set but not waited for
        self.enqueued: deque[tuple[Buffer, EventIds, int]] = deque()

    def alloc_tensor(self, site: int) -> Buffer:
        buffers, unused = self._buffers, self._unused
        if not unused:
            raise self._core.stop(
                "queue-misuse",
                f"AllocTensor finds all {len(buffers)} buffers of the queue from {line(self._site)} in use, and the "
                "chip would spin for ever; call FreeTensor on an earlier tensor first, or give the queue more buffers",
                site,
                self._site,
            )
        cursor = self._cursor
        while buffers[cursor] not in unused:
            cursor = (cursor + 1) % len(buffers)
        buffer = buffers[cursor]
        self._cursor = (cursor + 1) % len(buffers)
        unused.remove(buffer)
        self._freed.pop(buffer, None)
        event_id = self._free_ids.pop(buffer, None)
        if event_id is not None:
            self._record(self._free.pairs[event_id][1], site)
            self._free.taken &= ~(1 << event_id)
        return buffer

    def enque(self, buffer: Buffer, site: int, ids: EventIds | None = None) -> None:
        if buffer in self._unused or buffer not in self._buffers:
            self._not_held("EnQue", buffer, site)
        if len(self.enqueued) >= self._depth:
            message = (
                f"EnQue finds {len(self.enqueued)} tensors already in a queue of depth {self._depth}, and the chip "
                "would overwrite one; call DeQue first, or raise the queue's depth"
            )
            self._core.report("queue-misuse", "error", message, site, self._site)
        ids = ids or self._ready
        event_id = ids.take(self._core, site)
        self._record(ids.pairs[event_id][0], site)
        self.enqueued.append((buffer, ids, event_id))

    def deque(self, site: int) -> Buffer:
        if not self.enqueued:
            message = f"DeQue finds the queue from {line(self._site)} empty; call EnQue first"
            raise self._core.stop("queue-misuse", message, site, self._site)
        buffer, ids, event_id = self.enqueued.popleft()
        self._record(ids.pairs[event_id][1], site)
        ids.taken &= ~(1 << event_id)
        return buffer

    def free_tensor(self, buffer: Buffer, site: int) -> None:
        if buffer in self._unused or buffer not in self._buffers:
            self._not_held("FreeTensor", buffer, site)
            return
        event_id = self._free_ids[buffer] = self._free.take(self._core, site)
        self._record(self._free.pairs[event_id][0], site)
        self._unused.add(buffer)
        self._freed[buffer] = site

    def free_all_event(self, site: int) -> None:
        for event_id in self._free_ids.values():
            self._record(self._free.pairs[event_id][1], site)
            self._free.release(event_id)
        self._free_ids.clear()

    def state(self) -> tuple[int, int, int]:
        """How many tensors are enqueued, how many more could be, and how many buffers are free."""
        return len(self.enqueued), self._depth - len(self.enqueued), len(self._unused)

    def _not_held(self, call: str, buffer: Buffer, site: int) -> None:
        if buffer in self._buffers:
            other = self._freed.get(buffer, self._site)
            problem = f"was already freed at {line(other)}; free each tensor once, after its last use"
        else:
            other = buffer.site
            problem = f"comes from {line(other)}, not from this queue; give it to the queue that allocated it"
        self._core.report("queue-misuse", "error", f"{call} is given a tensor that {problem}", site, other)


class Pool:
    """A stretch of UB that is handed out from its start: the whole of it for a TPipe, or a TBufPool's part."""

    def __init__(self, core: "Core", start: int, end: int) -> None:
        self._core, self._start, self._end = core, start, end
        self.top = start
        self._buffers: list[Buffer] = []
        self._users: list[Queue | Pool] = []

    def init_queue(self, source: TPosition, target: TPosition, depth: int, count: int, nbytes: int, site: int) -> Queue:
        event = ready_event(source, target)
        buffers = self.init_buffers(source if target == TPosition.GM else target, count, nbytes, site, rotating=True)
        queue = Queue(self._core, buffers, event, depth, site)
        self._users.append(queue)
        return queue

    def init_pool(self, nbytes: int, shared: "Pool | None", site: int) -> "Pool":
        start = shared._start if shared else self.init_buffers(VECCALC, 1, nbytes, site)[0].address
        pool = Pool(self._core, start, start + align_up(nbytes))
        self._users.append(pool)
        return pool

    def init_buffers(
        self, position: TPosition, count: int, nbytes: int, site: int, rotating: bool = False
    ) -> list[Buffer]:
        core, nbytes = self._core, align_up(int(nbytes))
        if not 1 <= count <= 255 or nbytes < 0:
            raise core.stop("queue-misuse", f"InitBuffer is asked for {count} buffers of {nbytes} bytes", site)
        core.issue(scalar_call("InitBuffer", "init_buffer", count), site)
        made = [
            core.machine.buffer(self.top + turn * nbytes, nbytes, position, site, turn if rotating else None)
            for turn in range(count)
        ]
        fitted = self.top <= self._end
        self._buffers += made
        self.top += count * nbytes
        if self is core.tpipe.ub:
            core.set_modes(core.modes._replace(stack_address=self.top))
        if len(self._buffers) > MAX_BUFFERS:
            core.report("queue-misuse", "error", f"a TPipe holds at most {MAX_BUFFERS} buffers; merge some", site)
        if fitted and self.top > self._end:
            core.report("ub-overflow", "error", self._overflow_message(), site)
        return made

    def free_all_event(self, site: int) -> None:
        for user in self._users:
            user.free_all_event(site)

    def reset(self, site: int) -> None:
        self.free_all_event(site)
        self.top, self._buffers, self._users = self._start, [], []

    def _overflow_message(self) -> str:
        rows = [
            f"  {buffer.address:>7} to {buffer.end:>7}  {buffer.position.name:<7}  {line(buffer.site)}"
            + ("  <- does not fit" if buffer.end > self._end else "")
            for buffer in self._buffers
        ]
        room = f"{'UB' if self is self._core.tpipe.ub else 'the pool'} has {self._end - self._start:,}"
        summary = f"the buffers need {self.top - self._start:,} bytes, but {room}; use smaller tiles or fewer buffers"
        return "\n".join([summary, *rows])


class TPipe:
    """A core's UB allocator and its event ids."""

    def __init__(self, core: "Core") -> None:
        self._core = core
        self._events: dict[tuple[Pipe, Pipe], EventIds] = {}
        self.ub = Pool(core, 0, core.machine.chip.ub_bytes)
        self.is_live = False

    def event_ids(self, source: Pipe, target: Pipe) -> EventIds:
        if (source, target) not in self._events:
            self._events[source, target] = EventIds(source, target)
        return self._events[source, target]

    def reset(self, site: int) -> None:
        """Also what the constructor does."""
        self.ub.reset(site)
        self._core.set_modes(Modes())
        self._core.freed.clear()
        self._events, self.is_live = {}, True

    def destroy(self, site: int, with_barrier: bool = True) -> None:
        if self.is_live:
            self.ub.free_all_event(site)
            if with_barrier:
                self._core.issue(barrier(ALL), site)
        self.is_live = False
