"""A run as one file: `run.npz` holds the trace's columns, and all the rest as JSON. Nothing in it is pickled."""

import dataclasses
import json
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim.models import documents
from ascendsim.models.chip import Chip
from ascendsim.models.dtypes import Array, as_dtype
from ascendsim.models.errors import InputError
from ascendsim.models.tensors import Buffer, TPosition
from ascendsim.reports.sources import Sources
from ascendsim.sim.findings import Finding
from ascendsim.sim.run import Run
from ascendsim.sim.sites import Location, Sites
from ascendsim.sim.trace import Op, Trace

FORMAT_VERSION = 1
RUN_FILE = "run.npz"
_COLUMNS = [field.name for field in dataclasses.fields(Trace) if field.name != "ops"]
_DAMAGE = (ValueError, TypeError, LookupError, EOFError, AttributeError, zipfile.BadZipFile)


def output_files(run: Run) -> dict[str, str]:
    """The file name of each output tensor."""
    return {
        name: re.sub(r'[\0-\x1f/\\:*?"<>|%]', lambda odd: f"%{ord(odd[0]):02X}", name) + ".npy" for name in run.outputs
    }


def write_run(path: Path, run: Run, sources: Sources, files: list[str]) -> None:
    """`files` names all that saved runs have written in this folder, which a later one may replace."""
    header = {
        "format_version": FORMAT_VERSION,
        "files": files,
        "plain": {name: value for name, value in vars(run).items() if isinstance(value, str | int | float | None)},
        "chip": dataclasses.asdict(run.chip),
        "ops": run.trace.ops,
        "stacks": run.sites.stacks()[1:],
        "buffers": [(one.address, one.nbytes, one.position.name, one.site, one.turn) for one in run.buffers],
        "findings": [dataclasses.asdict(finding) for finding in run.findings],
        "outputs": {name: (file, run.outputs[name].dtype.name) for name, file in output_files(run).items()},
        "tensor_names": list(run.tensor_names.items()),
        "sources": sources,
    }
    text = json.dumps(header, default=lambda number: number.item())
    columns = {name: getattr(run.trace, name) for name in _COLUMNS}
    np.savez(path, header=np.frombuffer(text.encode(), np.uint8), **columns)


def files_of_earlier_runs(folder: Path) -> list[str]:
    try:
        with (folder / RUN_FILE).open("rb") as file:
            return list(_header(np.load(file))["files"])
    except (OSError, *_DAMAGE):
        return []


def read_run(folder: Path) -> tuple[Run, Sources]:
    path = folder / RUN_FILE
    if not path.is_file():
        launches = sorted(found.parent.name for found in folder.glob(f"*/{RUN_FILE}"))
        hint = f"name one of its folders, such as {folder / launches[0]}" if launches else "`run --out` writes one"
        raise InputError(f"{folder}: no saved run ({RUN_FILE}) is here; {hint}")
    try:
        with path.open("rb") as file:
            archive = np.load(file)
            header = _header(archive)
            if (version := header["format_version"]) != FORMAT_VERSION:
                raise InputError(f"{path}: format version {version} is unknown; this release reads {FORMAT_VERSION}")
            trace = Trace([Op(*op) for op in header["ops"]], **{name: archive[name] for name in _COLUMNS})
        return _run(header, trace, folder), header["sources"]
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"{path}: is damaged, or is no saved run; run the kernel again") from None


def _header(archive: Any) -> Any:
    return json.loads(archive["header"].tobytes())


def _run(header: dict[str, Any], trace: Trace, folder: Path) -> Run:
    sites = Sites(lambda numbers: [tuple(Location(*at) for at in header["stacks"][number]) for number in numbers])
    for number in range(len(header["stacks"])):
        sites.number(number)
    return Run(
        **header["plain"],
        chip=documents.build(Chip, header["chip"], str(folder / RUN_FILE)),
        trace=trace,
        sites=sites,
        buffers=[Buffer(at, size, TPosition[place], *rest) for at, size, place, *rest in header["buffers"]],
        findings=[
            Finding(**one | {"locations": [Location(*at) for at in one["locations"]]}) for one in header["findings"]
        ],
        outputs={
            name: _output(path, dtype)
            for name, (file, dtype) in header["outputs"].items()
            if (path := folder / Path(file).name).is_file()
        },
        tensor_names=dict(header["tensor_names"]),
    )


def _output(path: Path, dtype: str) -> Array:
    try:
        array: Array = np.load(path, mmap_mode="c")
    except _DAMAGE:
        raise InputError(f"{path}: is damaged, or is no .npy file") from None
    return array.view(as_dtype(dtype)) if dtype == "bfloat16" else array  # .npy has no name for bfloat16
