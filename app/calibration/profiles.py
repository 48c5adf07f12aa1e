"""One kernel's measured times, from the output of `msprof op`, `msprof` or PyTorch's profiler."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median_low

from ascendsim.calibration.replay import Figures
from ascendsim.calibration.sheets import Row, read_sheet
from ascendsim.models.errors import InputError, suggest
from ascendsim.models.timing.engine import Cache

_BASIC, _PIPES = "OpBasicInfo", "PipeUtilization"
_FILES = (f"{_BASIC}*.csv", "op_summary*.csv", "kernel_details*.csv")
_DURATION, _NAME, _BLOCKS = ("Task Duration(us)", "Duration(us)"), ("Op Name", "Name"), ("Block Dim", "Block Num")
_CORE_COLUMNS = {
    "core_us": "aiv_time(us)",
    "scalar_us": "aiv_scalar_time(us)",
    "mte2_us": "aiv_mte2_time(us)",
    "vector_us": "aiv_vec_time(us)",
    "mte3_us": "aiv_mte3_time(us)",
}


@dataclass(frozen=True)
class Profile:
    measured: Figures
    cache: Cache  # the state in which this way of profiling runs a kernel
    block_dim: int | None
    clock_mhz: float | None


def read_profile(path: Path, cores: int, op_name: str | None = None) -> Profile:
    """`path` is a CSV file, or a folder that holds one profile."""
    path = _task_file(path)
    launches = _launches_of(path, read_sheet(path, _DURATION), op_name)
    first = launches[0]
    durations = [row.number(*_DURATION) or 0 for row in launches]
    if not all(durations):
        raise InputError(f"{launches[durations.index(0)].place}: the task has no duration")
    block_dim, clock_mhz = int(first.number(*_BLOCKS) or 0) or None, first.number("Current Freq") or None

    cache: Cache = "warm" if len(launches) > 1 else "first-launch"
    per_core = _core_figures(launches, median_low)
    if first.text("Current Freq", "Rated Freq") or path.name.startswith(_BASIC):
        cache, pipes = "cold", path.with_name(path.name.replace(_BASIC, _PIPES))
        if pipes != path and pipes.is_file():
            blocks_per_core = max((block_dim or 0) / cores, 1)
            blocks = [row for row in read_sheet(pipes, ["aiv_time(us)"]) if row.text("sub_block_id")]
            per_core = {name: us * blocks_per_core for name, us in _core_figures(blocks, mean).items()}
    return Profile({"task_us": median_low(durations), **per_core}, cache, block_dim, clock_mhz)


def _task_file(path: Path) -> Path:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        basic = path.with_name(path.name.replace(_PIPES, _BASIC))
        if not basic.is_file():
            raise InputError(f"{path}: the task's duration is in {basic.name}, which is not beside it")
        return basic
    found = sorted(file for pattern in _FILES for file in path.rglob(pattern))
    if not found:
        raise InputError(f"{path}: holds none of {', '.join(_FILES)}")
    if len(found) > 1:
        raise InputError(f"{path}: holds {len(found)} profiles; name one file, such as {found[0]}")
    return found[0]


def _launches_of(path: Path, rows: list[Row], op_name: str | None) -> list[Row]:
    names = list(dict.fromkeys(row.text(*_NAME) for row in rows))
    if not rows:
        raise InputError(f"{path}: has no launches")
    if op_name is None and len(names) > 1:
        listed = ", ".join(names[:8]) + ", ..." * (len(names) > 8)
        raise InputError(f"{path}: has {len(names)} kernels ({listed}); choose one with --op-name or 'op_name'")
    if op_name is not None and names == [""]:
        raise InputError(f"{path}: has no names in a column '{_NAME[0]}', so '{op_name}' cannot be picked out")
    if op_name is not None and op_name not in names:
        raise InputError(f"{path}: has no kernel '{op_name}'; {suggest(op_name, names)}")
    launches = [row for row in rows if op_name in (None, row.text(*_NAME))]
    sizes = [(row.number(*_BLOCKS), row.text("Input Shapes")) for row in launches]
    for row, size in zip(launches, sizes, strict=True):
        if size != sizes[0]:
            raise InputError(
                f"{row.place}: this launch has other shapes or blocks than the one at {launches[0].place}; "
                "give each size a file of its own"
            )
    return launches


def _core_figures(rows: Sequence[Row], average: Callable[[list[float]], float]) -> Figures:
    found = {name: [row.number(column) for row in rows] for name, column in _CORE_COLUMNS.items()}
    given = {name: [us for us in times if us is not None] for name, times in found.items()}
    return {name: us for name, times in given.items() if times and (us := average(times)) > 0}
