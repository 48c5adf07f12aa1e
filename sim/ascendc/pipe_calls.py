"""The calls of the hand-written headers: TPipe, buffers, event ids and the entry's macros. Each is a method here."""

from typing import Any

from ascendsim.models.errors import NotModelledError
from ascendsim.models.instruction import scalar_call
from ascendsim.models.pipes import pipes_of
from ascendsim.models.tensors import Buffer, TPosition
from ascendsim.sim.core import Core
from ascendsim.sim.findings import Stop
from ascendsim.sim.queues import Pool, Queue, ready_event
from ascendsim.sim.scalar import read_tiling

_VECTOR_ONLY = ("KERNEL_TYPE_AIV_ONLY", "KERNEL_TYPE_MIX_AIV_1_0", "KERNEL_TYPE_AICORE", "KERNEL_TYPE_VECTORCORE")


class NotSetUp(Exception):
    """A call is given a tensor or a queue that has no buffer."""


class NoTicket:
    """What ticket 0 stands for."""

    def __bool__(self) -> bool:
        return False

    def __getattr__(self, name: str) -> Any:
        raise NotSetUp


class PipeCalls:
    def __init__(self, tickets: list[Any]) -> None:
        self._tickets = tickets
        self._task_type, self._type_is_for_key = _VECTOR_ONLY[0], False

    def init_pipe(self, core: Core, site: int, is_another: int) -> None:
        if is_another and core.tpipe.is_live and core.tpipe.ub.top:
            message = "a second TPipe hands out the first one's UB and event ids again; share one, or Destroy the first"
            core.report("queue-misuse", "warning", message, site)
        core.tpipe.reset(site)

    def reset(self, core: Core, site: int, pool: Pool) -> None:
        if pool:
            pool.reset(site)
        else:
            core.tpipe.reset(site)

    def destroy(self, core: Core, site: int, with_barrier: int) -> None:
        core.tpipe.destroy(site, bool(with_barrier))

    def init_queue(
        self,
        core: Core,
        site: int,
        pool: Pool,
        source: TPosition,
        target: TPosition,
        depth: int,
        count: int,
        nbytes: int,
    ) -> None:
        self._tickets.append((pool or core.tpipe.ub).init_queue(source, target, depth, count, nbytes, site))

    def init_buffer(self, core: Core, site: int, pool: Pool, position: TPosition, nbytes: int) -> None:
        self._tickets += (pool or core.tpipe.ub).init_buffers(position, 1, nbytes, site)

    def init_buf_pool(self, core: Core, site: int, pool: Pool, nbytes: int, shared: Pool) -> None:
        self._tickets.append((pool or core.tpipe.ub).init_pool(nbytes, shared or None, site))

    def get_pool_top(self, core: Core, site: int, pool: Pool) -> int:
        return pool.top

    def set_pool_top(self, core: Core, site: int, pool: Pool, top: int) -> None:
        pool.top = top

    def place(self, core: Core, site: int, position: TPosition, address: int, nbytes: int) -> None:
        self._tickets.append(core.machine.buffer(address, nbytes, position, site))

    def pop_stack_buffer(self, core: Core, site: int, position: TPosition) -> None:
        top = core.tpipe.ub.top
        self.place(core, site, position, top, max(core.machine.chip.ub_host_bytes - top, 0))

    def en_que_between(
        self, core: Core, site: int, queue: Queue, buffer: Buffer, source: TPosition, target: TPosition
    ) -> None:
        queue.enque(buffer, site, core.tpipe.event_ids(*ready_event(source, target)))

    def free_all_event(self, core: Core, site: int, queue: Queue) -> None:
        queue.free_all_event(site)

    def queue_state(self, core: Core, site: int, queue: Queue) -> tuple[int, ...]:
        return queue.state()

    def alloc_event_id(self, core: Core, site: int, event: int) -> int:
        return core.tpipe.event_ids(*pipes_of(event)).take(core, site)

    def release_event_id(self, core: Core, site: int, event: int, event_id: int) -> None:
        core.tpipe.event_ids(*pipes_of(event)).release(max(event_id, 0))

    def fetch_event_id(self, core: Core, site: int, event: int) -> int:
        return core.tpipe.event_ids(*pipes_of(event)).lowest_unused()

    def resolve(self, core: Core, site: int, buffer: Buffer) -> tuple[int, int]:
        return buffer.address, buffer.nbytes

    def expose(self, core: Core, site: int, buffer: Buffer) -> int:
        core.issue(scalar_call("GetPhyAddr", "flag", 0), site)  # free, but tells reports that accesses may be unseen
        core.settle()
        if core.effects and core.effects.checks:
            core.effects.checks.unwritten.expose(buffer)
        return buffer.address

    def get_tiling_data(self, core: Core, site: int, address: int, nbytes: int) -> int:
        """Returns how many of the bytes exist."""
        read_tiling(core, address, nbytes, site)
        allocation = core.machine.arena.find(address)
        offset = address - allocation.address if allocation else -1
        return max(min(nbytes, allocation.data.size - offset), 0) if allocation and offset >= 0 else 0

    def poll(self, core: Core, site: int) -> None:
        """The round trip is all: it lets another core run, if this one is spinning."""

    def print(self, core: Core, site: int) -> None:
        core.issue(scalar_call("printf"), site)

    def trap(self, core: Core, site: int, cause: tuple[int, ...]) -> Stop:
        raise core.stop(
            "crash", f"the kernel stopped itself with {bytes(cause).decode(errors='replace').strip()}", site
        )

    def refuse(self, core: Core, site: int, what: str) -> None:
        """`what` is a name, or a whole sentence."""
        raise NotModelledError(what if " " in what else f"{what} is not modelled")

    def task_type(self, core: Core, site: int, name: str, is_for_key: int) -> None:
        if is_for_key or not self._type_is_for_key:
            self._task_type, self._type_is_for_key = name, bool(is_for_key)

    def end_block(self, core: Core) -> None:
        """A type for one tiling key overrides the default, so only now is the kernel's type certain."""
        if not self._task_type.endswith(_VECTOR_ONLY):
            raise NotModelledError(f"a kernel of type {self._task_type} needs cube cores, which are not modelled")
