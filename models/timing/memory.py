"""The way from a core to GM: its DMA port, and the L2 and GM that all cores share.

A copy is given its times when it starts, so it costs one SimPy event however long it is. Each limit on the way works
out when it would be done. The pipe is free at the latest of these times, and the data arrives one latency later.
"""

from ascendsim.models.chip import Chip
from ascendsim.models.instruction import COPY, Instruction
from ascendsim.models.program import Program
from ascendsim.models.timing.l2 import L2Cache, Pattern, pattern

# A line is contended for microseconds, so those of the last few thousand copies are enough to remember.
_REMEMBERED_LINES = 8192


class _Transfer:
    """What is the same wherever an instruction is pointed."""

    __slots__ = ("l2_bytes", "nbytes", "patterns", "port_cycles", "same_line_cycles")

    def __init__(self, chip: Chip, instruction: Instruction) -> None:
        dma, gm, stores = chip.dma, chip.gm, instruction.stores
        self.nbytes = instruction.nbytes
        self.l2_bytes = self.nbytes * (chip.l2.write_cost if stores else 1)
        self.port_cycles = self.nbytes / (dma.write_bytes_per_cycle if stores else dma.read_bytes_per_cycle)
        self.same_line_cycles = chip.cycles(gm.same_line_write_ns if stores else gm.same_line_read_ns)
        self.patterns: dict[int, Pattern] = {}  # by offset within a line


class Memory:
    """One launch's traffic. GM and L2 each serve bytes at a fixed rate, in order of arrival."""

    def __init__(self, chip: Chip, l2: L2Cache) -> None:
        self._chip, self._l2, self._line_bytes = chip, l2, chip.l2.line_bytes
        self._gm_rate = chip.bytes_per_cycle(chip.gm.bandwidth_gbps)
        self._l2_rate = chip.bytes_per_cycle(chip.l2.bandwidth_gbps)
        self._miss_cycles, self._hit_cycles = chip.cycles(chip.gm.latency_ns), chip.cycles(chip.l2.latency_ns)
        self._write_cycles = chip.cycles(chip.l2.write_latency_ns)
        self._window_cycles = chip.gm.load_window_us * chip.clock_mhz
        self._window_bytes = self._window_cycles * self._gm_rate
        self._transfers: dict[Instruction, _Transfer] = {}

        self._port_free = [0.0] * chip.vector_cores
        self._gm_free = self._l2_free = 0.0
        self._holders: dict[int, tuple[int, float]] = {}  # by line: the last core to use it, and until when
        self._older_holders: dict[int, tuple[int, float]] = {}
        # GM's recent traffic in bytes, fading over the load window.
        self._recent_reads = self._recent_writes = self._faded_at = 0.0
        self._unwritten_bytes = 0.0  # dirty lines that have left L2 and wait for a turn at GM
        self.gm_bytes = self.l2_bytes = 0.0

    def copy(self, now: float, core: int, instruction: Instruction, address: int) -> tuple[float, float]:
        """When the pipe is free for its next copy, and when this one is complete."""
        chip, stores, line_bytes = self._chip, instruction.stores, self._line_bytes
        transfer, touched = self._shape(instruction, address)
        nbytes = transfer.nbytes

        if instruction.bypass_l2:
            missing = 0.0 if stores else 1.0
            read, written = (0, nbytes) if stores else (nbytes, 0)
        else:
            absent, evicted = self._l2.access(address, touched, stores)
            missing = 0.0 if stores else absent / touched.lines
            read, written = 0 if stores else absent * line_bytes, evicted * line_bytes

        if read or written:
            self._fade(now)
        latency = mean_latency = self._write_cycles if stores else self._hit_cycles
        if missing:
            load = (self._recent_reads + self._recent_writes * self._write_cost()) / self._window_bytes
            latency = self._miss_cycles * (1 + chip.gm.load_slowdown * (load * load if load < 1 else 1))
            mean_latency += missing * (latency - mean_latency)

        # The core's own limits: the requests that it may have in flight, and one port for both directions.
        busy = touched.requests * mean_latency / chip.dma.requests_in_flight
        free = now + (busy if busy > chip.dma.issue_cycles else chip.dma.issue_cycles)
        end = self._port_free[core]
        end = self._port_free[core] = (end if end > now else now) + transfer.port_cycles
        if end > free:
            free = end

        # Every byte crosses L2, which answers in order: a hit or a store waits behind earlier misses.
        self.l2_bytes += transfer.l2_bytes
        end = (self._l2_free if self._l2_free > now else now) + transfer.l2_bytes / self._l2_rate
        if read or written:
            self._use_gm(now, read, written, instruction.bypass_l2)
            if self._gm_free > end:
                end = self._gm_free
        self._l2_free = end
        if end > free:
            free = end

        # Cores take turns at a line. Only a copy's first line counts, since the rest follow in step.
        line, holders = address // line_bytes, self._holders
        holder = holders.get(line) or self._older_holders.get(line)
        if holder is None:
            holders[line] = core, now
            if len(holders) > _REMEMBERED_LINES:
                self._holders, self._older_holders = {}, holders
        else:
            turn = holder[1] if holder[0] == core else holder[1] + transfer.same_line_cycles
            holders[line] = core, turn if turn > now else now
            if turn > free:
                free = turn
        return free, free + latency

    def preload(self, program: Program) -> None:
        """Bring in the lines that a launch uses, without timing it."""
        for block in program:
            for instruction, address in zip(block.instructions, block.operands, strict=True):
                if instruction.kind == COPY and not instruction.bypass_l2:
                    self._l2.access(address, self._shape(instruction, address)[1], instruction.stores)
            if self._l2.has_evicted:
                return

    def _shape(self, instruction: Instruction, address: int) -> tuple[_Transfer, Pattern]:
        offset = address % self._line_bytes
        try:
            transfer = self._transfers[instruction]
            return transfer, transfer.patterns[offset]
        except KeyError:
            assert instruction.gm
            transfer = self._transfers.setdefault(instruction, _Transfer(self._chip, instruction))
            return transfer, transfer.patterns.setdefault(offset, pattern(self._chip, instruction.gm, offset))

    def _fade(self, now: float) -> None:
        # A ratio, since an exponential would not round alike on every machine.
        kept = self._window_cycles / (self._window_cycles + now - self._faded_at)
        self._recent_reads *= kept
        self._recent_writes *= kept
        self._faded_at = now

    def _write_cost(self) -> float:
        """GM's time for a byte written, relative to a byte read. Turning the bus round costs more the more it reads."""
        reads, writes = self._recent_reads, self._recent_writes
        return 1 + self._chip.gm.turnaround * reads / (reads + writes) if writes else 1

    def _use_gm(self, now: float, read: int, written: int, bypass: bool) -> None:
        self._recent_reads += read
        self._recent_writes += written
        self._unwritten_bytes += written
        # Write-backs delay the next read. A store waits for them itself only when reads are too few to carry them.
        if not (read or bypass) and self._unwritten_bytes < self._recent_reads:
            return
        work = read + self._unwritten_bytes * self._write_cost()
        self._unwritten_bytes = 0
        self.gm_bytes += work
        self._gm_free = (self._gm_free if self._gm_free > now else now) + work / self._gm_rate
