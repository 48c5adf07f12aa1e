"""A whole program with a host main(): it runs natively, and each launch that it makes is simulated."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ascendsim.models.addresses import WINDOW_BITS
from ascendsim.models.chip import Chip
from ascendsim.models.errors import InputError
from ascendsim.sim.arena import Arena
from ascendsim.sim.ascendc import host_calls, symbols
from ascendsim.sim.ascendc.child import Child, Command, Ended
from ascendsim.sim.ascendc.replay import DEFINE, Replay, definition
from ascendsim.sim.ascendc.source import Source, StrPath
from ascendsim.sim.ascendc.syntax import defines_main
from ascendsim.sim.findings import Finding, Findings
from ascendsim.sim.launch import Options, checked_block_dim
from ascendsim.sim.machine import Machine
from ascendsim.sim.run import Run, conclude, execute, play, seldom_collecting
from ascendsim.sim.sites import Sites

Frames = tuple[int, ...]


@dataclass(frozen=True)
class ProgramResult:
    runs: list[Run]
    exit_status: int  # as a shell gives it; 1 if a launch could not finish, which ends the program
    findings: list[Finding]  # about the host code


def run_program(
    path: StrPath,
    options: Options,
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[StrPath] = (),
    argv: Sequence[str] = (),
    stdout: IO[Any] | int | None = None,
) -> ProgramResult:
    """The host needs its results, so values are computed even with `timing_only`."""
    source = Source.read(path, defines or {}, include_dirs, _platform(options.chip), own_main=True)
    if not defines_main(source.text):
        raise InputError(f"{path} has no main(); write a launch file for its kernel with 'ascendsim init {path}'")
    if options.block_dim is not None:
        raise InputError(f"{path} chooses its own block counts, in its <<<...>>> launches")
    executable = source.build()
    with (
        closing(Arena(options.chip.vector_cores, shared=True)) as arena,
        closing(Child([executable, *argv], arena, stdout)) as child,
    ):
        host = _Host(child, arena, executable, options)
        for name, arguments, frames in _requests(child):
            if name in ("Launch", "Malloc", "Free", "Access", "Clock", "Library"):
                words = getattr(host, name.lower())(frames, *arguments)
                if host.runs and not host.runs[-1].completed:
                    return ProgramResult(host.runs, 1, host.findings())
                child.tell(Command.RETURN, *words)
            elif name != "Print":
                raise InputError(f"{path}: host code calls {name}, which only a kernel can do")
        status = host.ended()
        return ProgramResult(host.runs, status, host.findings())


class _Host:
    """The requests of host code. Each method takes the caller's frames, and returns the words of its answer."""

    def __init__(self, child: Child, arena: Arena, executable: Path, options: Options) -> None:
        self._child, self._arena, self._executable, self._options = child, arena, executable, options
        self.runs: list[Run] = []
        self._sites, self._findings = Sites(functools.partial(symbols.resolve, executable)), Findings()
        self._numbers = itertools.count(1)
        self._freed: dict[int, str] = {}  # by window, the name of the last allocation to be freed there

    def findings(self) -> list[Finding]:
        return self._findings.finish([], self._sites)

    def launch(self, _: Frames, name: str, blocks: int) -> list[int]:
        options, sites = self._options, Sites(functools.partial(symbols.resolve, self._executable, from_host=True))
        auto_sync, with_checks = options.auto_sync is not False, not options.timing_only
        with seldom_collecting():
            machine = Machine(options.chip, self._arena, sites, checked_block_dim(blocks), auto_sync, True, with_checks)
            execute(machine, Replay(self._child, machine).run, options)
            self.runs.append(conclude(name, machine, play(machine, options), options))
        return []

    def malloc(self, _: Frames, nbytes: int) -> list[int]:
        allocation = self._arena.allocate(f"allocation {next(self._numbers)}", nbytes % 2**64)
        self._child.map(allocation)
        return [allocation.address]

    def free(self, _: Frames, address: int) -> list[int]:
        allocation = self._arena.find(address)
        if allocation is None or allocation.address != address:
            return [False]
        self._child.tell(Command.UNMAP, address, allocation.data.size)
        self._arena.free(allocation)
        self._freed[allocation.window] = allocation.name
        return [True]

    def access(self, frames: Frames, action: str, address: int, nbytes: int) -> list[int]:
        """Whether a copy may go ahead. As on the device, it may run into the padding after an allocation."""
        allocation, may = self._arena.find(address), False
        if allocation:
            start = address - allocation.address
            end = start + nbytes % 2**64
            if 0 <= start <= end <= allocation.nbytes:
                return [True]
            may = start >= 0 and end <= allocation.data.size
            cause = f"bytes {start} to {end} of '{allocation.name}', which has {allocation.nbytes}; check the sizes"
        elif name := self._freed.get(address >> WINDOW_BITS):
            cause = f"'{name}', which was freed; free it after its last use"
        else:
            return [True]
        severity = "warning" if may else "error"
        self._findings.add("out-of-bounds", severity, f"{action} {cause}", [self._sites.number(frames)])
        return [may]

    def clock(self, _: Frames) -> list[int]:
        return [round(1000 * sum(run.task_us for run in self.runs))]

    def library(self, _: Frames, question: list[Any]) -> list[int]:
        words = host_calls.answer(*question[1:])
        return [len(words), *words]

    def ended(self) -> int:
        """The exit status. A crash is also a finding."""
        status = self._child.process.wait()
        if crash := self._child.crash():
            message = f"host code {crash.cause}"
            self._findings.add("crash", "error", message, [self._sites.number(crash.frames)])
        return status if status >= 0 else 128 - status


def _platform(chip: Chip) -> str:
    """The figures that PlatformAscendC gives out, in the order of its members."""
    counts = chip.vector_cores, chip.cube_cores, chip.system_workspace_bytes, chip.ub_bytes - chip.ub_host_bytes
    memories = chip.l0a_bytes, chip.l0b_bytes, chip.l0c_bytes, chip.l1_bytes, chip.l2.size_mib << 20, chip.ub_bytes
    return f"#define ASCENDSIM_CHIP {', '.join(map(str, counts + memories))}"


def _requests(child: Child) -> Iterator[tuple[str, list[Any], Frames]]:
    known: dict[int, tuple[str, list[Any], Frames]] = {}
    while True:
        try:
            words = iter(child.receive()[0])
        except Ended:
            return
        for number in words:
            if number == DEFINE:
                defined, frames, name, arguments = definition(words)
                known[defined] = name, arguments, frames
            elif number in known:
                yield known[number]
