"""A chip's description, and how it is loaded from YAML. Times are core cycles unless the name says otherwise."""

import functools
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ascendsim.models import documents
from ascendsim.models.documents import within
from ascendsim.models.errors import InputError, suggest

FORMAT_VERSION = 1


def _time() -> Any:
    return within(0, 1_000_000)


@dataclass(frozen=True, kw_only=True)
class Gm:
    bandwidth_gbps: float = within(1, 1_000_000)
    latency_ns: float = _time()
    load_slowdown: float = within(0, 100)  # at full load, reads take this many latencies longer
    load_window_us: float = within(0.001, 1000)  # the load is an average over this long
    turnaround: float = within(0, 100)  # the extra cost of a write among reads
    same_line_read_ns: float = _time()
    same_line_write_ns: float = _time()


@dataclass(frozen=True, kw_only=True)
class L2:
    size_mib: int = within(1, 65_536)
    usable_mib: float = within(1, 65_536)
    line_bytes: int = within(32, 65_536)
    sector_bytes: int = within(1, 65_536)
    bandwidth_gbps: float = within(1, 1_000_000)
    latency_ns: float = _time()
    write_latency_ns: float = _time()
    write_cost: float = within(0, 100)  # the bandwidth that a byte written takes, relative to a byte read


@dataclass(frozen=True, kw_only=True)
class Dma:
    read_bytes_per_cycle: float = within(1, 65_536)
    write_bytes_per_cycle: float = within(1, 65_536)
    issue_cycles: float = _time()
    requests_in_flight: float = within(1, 65_536)
    misaligned_requests: float = within(0, 1000)  # added by a burst that starts inside a sector and runs out of it


@dataclass(frozen=True, kw_only=True)
class UbBanks:
    groups: int = within(1, 64)
    rows: int = within(1, 65_536)  # of 32 bytes, in one bank
    read_write_cycles: float = _time()  # added to a repeat that reads a bank while it is written


@dataclass(frozen=True, kw_only=True)
class Vector:
    call_cycles: float = _time()  # setting the mask
    latency_cycles: float = _time()
    min_cycles: float = _time()
    restart_cycles: float = _time()  # of the first instruction after a queue's wait
    bank_conflicts: bool
    repeat_cycles: dict[str, float]  # by cost class; a class may have a `_16` or `_32` entry for one width


@dataclass(frozen=True, kw_only=True)
class Scalar:
    queue_depth: int = within(1, 65_536)
    flag_hop_cycles: float = _time()
    cross_core_cycles: float = _time()
    cache_bytes: int = within(64, 1 << 24)
    cache_line_bytes: int = within(8, 4096)
    call_cycles: dict[str, float]  # by kind of call


@dataclass(frozen=True, kw_only=True)
class LaunchCost:
    task_us: float = within(0, 1000)
    per_core_us: float = within(0, 1000)
    block_start_cycles: float = _time()
    cold_start_cycles: float = _time()
    first_launch_us: float = within(0, 1000)


@dataclass(frozen=True, kw_only=True)
class Chip:
    name: str
    clock_mhz: float = within(1, 100_000)
    vector_cores: int = within(1, 512)
    cube_cores: int = within(0, 512)
    ub_bytes: int = within(1024, 1 << 19)
    ub_host_bytes: int = within(1024, 1 << 19)  # what host tiling code is told
    ub_scratch_bytes: int = within(0, 1 << 19)  # at the top of UB, used by a few calls
    l1_bytes: int = within(0, 1 << 30)  # these five are only told to host tiling code
    l0a_bytes: int = within(0, 1 << 30)
    l0b_bytes: int = within(0, 1 << 30)
    l0c_bytes: int = within(0, 1 << 30)
    system_workspace_bytes: int = within(0, 1 << 30)
    gm: Gm
    l2: L2
    dma: Dma
    ub_banks: UbBanks
    vector: Vector
    scalar: Scalar
    launch: LaunchCost

    def bytes_per_cycle(self, gbps: float) -> float:
        return gbps * 1000 / self.clock_mhz

    def cycles(self, ns: float) -> float:
        return ns * self.clock_mhz / 1000

    def numbers(self) -> dict[str, Any]:
        """Every value, by the dotted key that `--set` takes."""
        return _flattened(asdict(self))


ChipSpec = Chip | str | os.PathLike[str]


def shipped_chips() -> dict[str, Path]:
    from ascendsim import configs

    return {path.stem: path for path in sorted(Path(configs.__file__).parent.glob("*.yaml"))}


def load_chip(hw: ChipSpec = "910b2", settings: Mapping[str, object] | None = None) -> Chip:
    """A shipped chip or a chip file, with `settings` such as {"gm.bandwidth_gbps": 1200} laid over it."""
    if isinstance(hw, Chip) and not settings:
        return hw
    data = asdict(hw) if isinstance(hw, Chip) else _read(os.fspath(hw), Path(), "", ())
    for key, value in (settings or {}).items():
        change: Any = documents.Text(str(value), "--set")
        for part in reversed(key.split(".")):
            change = {documents.Text(part, "--set"): change}
        data = documents.merge(data, change)
    chip = documents.build(Chip, data, hw.name if isinstance(hw, Chip) else os.fspath(hw))
    _check_cost_tables(data)
    return chip


def _flattened(section: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in section.items():
        flat |= _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _read(name: str, folder: Path, place: str, seen: tuple[Path, ...]) -> dict[str, Any]:
    shipped = shipped_chips()
    path = shipped.get(name.lower().removeprefix("ascend")) or folder / name
    if not path.is_file():
        raise InputError(f"{place}no chip or chip file '{name}'; {suggest(name, shipped)}")
    if path.resolve() in seen or len(seen) > documents.MAX_DEPTH:
        raise InputError(f"{place}'extends' goes round in a circle through {path}")
    data = documents.read_versioned(path, FORMAT_VERSION)
    data.setdefault("name", path.stem)
    if "extends" not in data:
        return data
    parent = documents.build(str, data.pop("extends"), str(path), "extends")
    return documents.merge(_read(parent, path.parent, f"{path}: ", (*seen, path.resolve())), data)


@functools.cache
def _base_chip() -> dict[str, Any]:
    return documents.read(shipped_chips()["910b1"])


def _check_cost_tables(data: dict[str, Any]) -> None:
    """The tables are open mappings, so their names are checked against the base chip's."""
    base = _base_chip()
    for section, table in (("vector", "repeat_cycles"), ("scalar", "call_cycles")):
        given, known = data[section][table], base[section][table]
        for name, value in given.items():
            subject = f"{getattr(value, 'place', data['name'])}: "
            if name not in known:
                raise InputError(f"{subject}unknown key '{section}.{table}.{name}'; {suggest(name, known)}")
            if not 0 <= documents.build(float, value, "") <= 1_000_000:
                raise InputError(f"{subject}'{section}.{table}.{name}' must be from 0 to 1,000,000, not {value}")
        if missing := known.keys() - given.keys():
            raise InputError(f"{data['name']}: '{section}.{table}.{min(missing)}' is missing")
