"""The text of the user's source files."""

import linecache
from pathlib import Path

from ascendsim.sim.run import Run
from ascendsim.sim.sites import Location

Sources = dict[str, list[str]]  # each file's lines

NOWHERE = Location("", 0)


def read_sources(run: Run) -> Sources:
    files = dict.fromkeys(location.file for stack in run.sites.stacks() for location in stack)
    return {file: _read(file) for file in files}


def _read(file: str) -> list[str]:
    try:
        return Path(file).read_text(encoding="utf-8-sig", errors="replace").removesuffix("\n").split("\n")
    except OSError:  # a notebook's cell has a name, but is no file
        return [line.rstrip("\n") for line in linecache.getlines(file)]


def text_at(sources: Sources, location: Location) -> str:
    lines = sources.get(location.file, [])
    return lines[location.line - 1].strip() if 0 < location.line <= len(lines) else ""


def short(location: Location) -> str:
    path = Path(location.file)
    name = "cell" if path.parent.name.startswith("ipykernel_") else path.name  # Jupyter names a cell by its hash
    return f"{name}:{location.line}" if location.file else "(no line)"


def site_locations(run: Run) -> list[Location]:
    """For each site, the line of the call itself."""
    return [stack[0] if stack else NOWHERE for stack in run.sites.stacks()]
