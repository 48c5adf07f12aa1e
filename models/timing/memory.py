"""GM and L2, which all cores share."""

from collections import defaultdict, deque

from ascendsim.models.addresses import window_address
from ascendsim.models.chip import Chip
from ascendsim.models.footprint import ceil_div
from ascendsim.models.instruction import Instruction

_ABSENT, _CLEAN, _DIRTY = b"\0", b"\1", b"\2"
_FILL = bytes.maketrans(_ABSENT, _CLEAN)


class Server:
    """A fluid of fixed bandwidth, served in order of arrival. Idle time is banked, up to a limit."""

    def __init__(self, bytes_per_cycle: float, credit_cycles: float) -> None:
        self._bytes_per_cycle, self._credit_cycles = bytes_per_cycle, credit_cycles
        self._drained_at: float | None = None
        self.served_bytes = 0.0

    def serve(self, now: float, nbytes: float) -> float:
        """The time by which these bytes, and all before them, have been served."""
        begin = now if self._drained_at is None else max(self._drained_at, now - self._credit_cycles)
        self._drained_at = end = begin + nbytes / self._bytes_per_cycle
        self.served_bytes += nbytes
        return end


class L2Cache:
    """Which lines are present, one byte for each. The oldest lines leave first."""

    def __init__(self, chip: Chip) -> None:
        self._line_bytes = chip.l2.line_bytes
        self._room = int(chip.l2.usable_mib * 2**20) // chip.l2.line_bytes
        self._lines: dict[int, bytearray] = defaultdict(bytearray)
        self._fills: deque[tuple[bytearray, int, int]] = deque()

    def access(self, address: int, nbytes: int, writes: bool) -> tuple[int, int]:
        """Returns how many lines were absent, and how many dirty ones left to make room for them."""
        base = window_address(address)
        lines = self._lines[base]
        first = max(address - base, 0) // self._line_bytes
        end = max(address - base + nbytes - 1, 0) // self._line_bytes + 1
        if end > len(lines):
            lines.extend(bytes(2 * end - len(lines)))
        absent = lines.count(_ABSENT, first, end)
        lines[first:end] = _DIRTY * (end - first) if writes else lines[first:end].translate(_FILL)
        written_back = 0
        if absent:
            self._fills.append((lines, first, end))
            self._room -= absent
            while self._room < 0:
                lines, first, end = self._fills.popleft()
                self._room += end - first - lines.count(_ABSENT, first, end)
                written_back += lines.count(_DIRTY, first, end)
                lines[first:end] = bytes(end - first)
        return absent, written_back


class Memory:
    """Turns a copy that starts at a given time into the times at which its pipe is free and its data has arrived."""

    def __init__(self, chip: Chip, l2: L2Cache) -> None:
        self._chip, self._l2 = chip, l2
        credit_cycles = chip.gm.credit_us * chip.clock_mhz
        self.gm_server = Server(chip.bytes_per_cycle(chip.gm.bandwidth_gbps), credit_cycles)
        self.l2_server = Server(chip.bytes_per_cycle(chip.l2.bandwidth_gbps), credit_cycles)
        self._port_free = [0.0] * chip.vector_cores

    def copy(self, now: float, core: int, instruction: Instruction, address: int) -> tuple[float, float]:
        chip, footprint, stores = self._chip, instruction.gm, instruction.stores
        assert footprint
        line_bytes, burst_bytes = chip.l2.line_bytes, footprint.runs[0][1]
        nbytes = burst_bytes * footprint.repeats
        absent = written_back = 0
        if instruction.bypass_l2:
            gm_bytes = float(nbytes)
        else:
            for burst in range(footprint.repeats):
                missed, evicted = self._l2.access(address + burst * footprint.pitch, burst_bytes, stores)
                absent += missed
                written_back += evicted
            gm_bytes = line_bytes * ((0 if stores else absent) + written_back * chip.l2.writeback_cost)
        if stores:
            latency, rate = chip.l2.write_latency_cycles, chip.dma.write_bytes_per_cycle
        else:
            latency = chip.gm.latency_cycles if gm_bytes else chip.l2.latency_cycles
            rate = chip.dma.read_bytes_per_cycle
        port = self._port_free[core] = max(self._port_free[core], now) + nbytes / rate
        requests = footprint.repeats * ceil_div(burst_bytes, line_bytes)
        free = max(now + max(chip.dma.issue_cycles, requests * latency / chip.dma.requests_in_flight), port)
        free = max(free, self.l2_server.serve(now, nbytes))
        if gm_bytes:
            free = max(free, self.gm_server.serve(now, gm_bytes))
        return free, free + latency
