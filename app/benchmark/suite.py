"""A suite file: named cases, each of which is one `ascendsim run`."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ascendsim.models import documents
from ascendsim.models.chip import load_chip, shipped_chips
from ascendsim.models.documents import within
from ascendsim.models.errors import InputError
from ascendsim.models.timing.engine import Cache
from ascendsim.sim.launch import MAX_BLOCKS, Options
from ascendsim.targets import Target

FORMAT_VERSION = 1
MAX_CASES = 1000


@dataclass(frozen=True)
class Case:
    target: str
    params: dict[str, Any] = field(default_factory=dict)
    tolerance_percent: float = within(0, 1000, default=1.0)
    # How it runs:
    hw: str = "910b2"
    set: dict[str, Any] = field(default_factory=dict)
    block_dim: int | None = within(1, MAX_BLOCKS, default=None)
    cache: Cache = "cold"
    auto_sync: bool | None = None
    timing_only: bool = False
    # The fields of a `Target`:
    defines: dict[str, str] = field(default_factory=dict)
    include_dirs: list[str] = field(default_factory=list)
    argv: list[str] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)
    attrs: dict[str, Any] = field(default_factory=dict)
    expect: dict[str, str] = field(default_factory=dict)
    reference: str | None = None
    tiling: dict[str, Any] = field(default_factory=dict)
    op: str | None = None
    value_tolerance: float | None = within(0, 1000, default=None)

    def runnable(self, folder: Path) -> tuple[Target, Options]:
        """Paths start at `folder`, the suite's own."""
        shared = {one.name: getattr(self, one.name) for one in fields(Target) if hasattr(self, one.name)}
        is_file = self.hw not in shipped_chips() and (folder / self.hw).is_file()
        chip = load_chip(folder / self.hw if is_file else self.hw, dict(_dotted(self.set)))
        options = Options(chip, self.block_dim, self.cache, self.auto_sync, self.timing_only)
        return Target(self.target, base=folder, **shared), options


@dataclass(frozen=True)
class _SuiteFile:
    cases: dict[str, Case]
    defaults: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Suite:
    path: Path
    cases: dict[str, Case]
    places: dict[str, str]  # where each case is written

    @property
    def baseline_path(self) -> Path:
        return self.path.with_suffix(".baseline.yaml")


def read_suite(path: Path) -> Suite:
    data = documents.read_versioned(path, FORMAT_VERSION)
    cases, defaults = data.get("cases"), data.get("defaults", {})
    if isinstance(cases, dict) and isinstance(defaults, dict):
        data["cases"] = {
            name: documents.merge(defaults, case) if isinstance(case, dict) else case for name, case in cases.items()
        }
    found = documents.build(_SuiteFile, data, str(path)).cases
    if not 1 <= len(found) <= MAX_CASES:
        raise InputError(f"{path}: a suite has from 1 to {MAX_CASES:,} cases, not {len(found):,}")
    return Suite(path, found, {str(name): name.place for name in data["cases"]})


def _dotted(settings: dict[str, Any], prefix: str = "") -> list[tuple[str, Any]]:
    """Settings may be nested as in a chip file, or dotted as after --set."""
    return [
        pair
        for key, value in settings.items()
        for pair in (_dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)])
    ]
