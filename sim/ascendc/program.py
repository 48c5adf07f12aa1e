"""A whole program with a host main(): it runs natively, and each launch that it makes is simulated."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ascendsim.models.chip import Chip
from ascendsim.models.errors import InputError
from ascendsim.sim.arena import Arena
from ascendsim.sim.ascendc import host_calls, symbols
from ascendsim.sim.ascendc.child import Child, Command, Ended
from ascendsim.sim.ascendc.replay import DEFINE, Replay, definition
from ascendsim.sim.ascendc.source import Source, StrPath
from ascendsim.sim.ascendc.syntax import defines_main
from ascendsim.sim.launch import Options, checked_block_dim
from ascendsim.sim.machine import Machine
from ascendsim.sim.run import Run, conclude, execute, play, seldom_collecting
from ascendsim.sim.sites import Sites


@dataclass(frozen=True)
class ProgramResult:
    runs: list[Run]
    exit_status: int  # as a shell gives it; 1 if a launch could not finish, which ends the program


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
    executable, runs = source.build(), []
    with (
        closing(Arena(options.chip.vector_cores, shared=True)) as arena,
        closing(Child([executable, *argv], arena, stdout)) as child,
    ):
        numbers = itertools.count(1)
        for name, arguments in _requests(child):
            if name == "Launch":
                runs.append(_launch(child, arena, executable, options, *arguments))
                if not runs[-1].completed:
                    return ProgramResult(runs, 1)
                child.tell(Command.RETURN)
            elif name == "Malloc":
                allocation = arena.allocate(f"allocation {next(numbers)}", arguments[0] % 2**64)
                child.map(allocation)
                child.tell(Command.RETURN, allocation.address)
            elif name == "Free":
                child.tell(Command.RETURN, _free(child, arena, arguments[0]))
            elif name == "Library":
                words = host_calls.answer(*arguments[0][1:])
                child.tell(Command.RETURN, len(words), *words)
            elif name != "Print":
                raise InputError(f"{path}: host code calls {name}, which only a kernel can do")
        status = child.process.wait()
        return ProgramResult(runs, status if status >= 0 else 128 - status)


def _platform(chip: Chip) -> str:
    """The figures that PlatformAscendC gives out, in the order of its members."""
    counts = chip.vector_cores, chip.cube_cores, chip.system_workspace_bytes, chip.ub_bytes - chip.ub_host_bytes
    memories = chip.l0a_bytes, chip.l0b_bytes, chip.l0c_bytes, chip.l1_bytes, chip.l2.size_mib << 20, chip.ub_bytes
    return f"#define ASCENDSIM_CHIP {', '.join(map(str, counts + memories))}"


def _requests(child: Child) -> Iterator[tuple[str, list[Any]]]:
    known: dict[int, tuple[str, list[Any]]] = {}
    while True:
        try:
            words = iter(child.receive()[0])
        except Ended:
            return
        for number in words:
            if number == DEFINE:
                defined, _, name, arguments = definition(words)
                known[defined] = name, arguments
            elif number in known:
                yield known[number]


def _free(child: Child, arena: Arena, address: int) -> bool:
    allocation = arena.find(address)
    if allocation is None or allocation.address != address:
        return False
    child.tell(Command.UNMAP, address, allocation.data.size)
    arena.free(allocation)
    return True


def _launch(child: Child, arena: Arena, executable: Path, options: Options, name: str, blocks: int) -> Run:
    sites = Sites(functools.partial(symbols.resolve, executable, from_host=True))
    auto_sync, with_checks = options.auto_sync is not False, not options.timing_only
    with seldom_collecting():
        machine = Machine(options.chip, arena, sites, checked_block_dim(blocks), auto_sync, True, with_checks)
        execute(machine, Replay(child, machine).run, options)
        return conclude(name, machine, play(machine, options), options)
