"""ascendsim: a cycle-approximate simulator and checker for Ascend AI core kernels."""

import importlib
from typing import Any

# Names are imported on first use, so that `ascendsim --help` does not wait for numpy.
_HOMES = {
    "api": "run",
    "launch_file.reader": "read_launch",
    "benchmark.gate": "bench",
    "comparison": "Comparison compare",
    "sweeps.results": "Sweep",
    "sweeps.search": "sweep",
    "targets": "Target",
    "operators": "operator_launch",
    "result": "KernelError Result",
    "models.chip": "Chip load_chip",
    "models.errors": "InputError NotModelledError",
    "models.pipes": "ALL MTE2 MTE3 S V",
    "models.tensors": "VECCALC VECIN VECOUT",
    "sim.ascendc.kernel": "load",
    "sim.findings": "Finding",
    "sim.launch": "Expected Launch Workspace",
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(importlib.import_module(f"ascendsim.{_MODULES[name]}"), name)
    if name[0].isupper():  # the structs and enumerations of the instruction table
        types = importlib.import_module("ascendsim.models.isa.types").TYPES
        if name in types:
            return types[name]
    raise AttributeError(f"module 'ascendsim' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
