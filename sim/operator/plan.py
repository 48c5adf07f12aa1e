"""All that an operator's host code decided for one set of inputs, and how to show it."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.errors import InputError, suggest
from ascendsim.sim.operator import specs

# A tensor, a list of them, or nothing for an optional one that is absent.
Argument = Array | list[Array] | None

_WIDTH = 116
_MAX_ITEMS_SHOWN = 8


@dataclass(frozen=True)
class KernelBuild:
    """The arguments of `load` that build the kernel as the vendor's build would."""

    path: Path
    entry: str | None
    defines: dict[str, object]
    include_dirs: list[Path]
    prelude: str


@dataclass(frozen=True)
class Plan:
    op: str
    inputs: dict[str, Argument]
    outputs: dict[str, Argument]
    attrs: dict[str, Any]
    sized_by_kernel: list[str]  # outputs whose shape the kernel reports in an argument of its own
    tiling: Array  # the bytes that the kernel gets
    fields: dict[str, Array]  # views of `tiling`
    overridden: list[str]
    key: int
    template_arguments: dict[str, str]
    block_dim: int
    workspace_bytes: int  # as the tiling function asked, with the system's part
    user_workspace_bytes: int
    auto_sync: bool
    kernel: KernelBuild
    notes: list[str]

    def describe(self) -> str:
        """For example:

        Scale  x=float16[8,4096] factor=2.0 -> y=float16[8,4096]
        tiling key 1 (T=half), 8 blocks, workspace 0 bytes, auto-sync on
          rows=8 columns=4096 tile=4096
        """
        given = [f"{name}={_spec(argument)}" for name, argument in self.inputs.items() if argument is not None]
        given += [f"{name}={_brief(value)}" for name, value in self.attrs.items()]
        made = [f"{name}={_spec(argument)}" for name, argument in self.outputs.items() if argument is not None]
        chosen = ", ".join(f"{name}={value}" for name, value in self.template_arguments.items())
        fields = [f"{name}={_brief(v)}{'(set)' * (name in self.overridden)}" for name, v in self.fields.items()]
        blocks = f"{self.block_dim} block{'s' * (self.block_dim != 1)}"
        lines = [
            *_wrap(f"{self.op}  {' '.join(given)} -> {' '.join(made)}", ""),
            f"tiling key {self.key}{f' ({chosen})' if chosen else ''}, {blocks}, "
            f"workspace {self.workspace_bytes:,} bytes, auto-sync {'on' if self.auto_sync else 'off'}",
            *_wrap(" ".join(fields) or f"{self.tiling.nbytes} bytes of tiling data without named fields", "  "),
            *(f"note: {note}" for note in self.notes),
        ]
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        return {
            "operator": self.op,
            "key": self.key,
            "template_arguments": self.template_arguments,
            "block_dim": self.block_dim,
            "workspace_bytes": self.workspace_bytes,
            "auto_sync": self.auto_sync,
            "fields": {name: _plain(view) for name, view in self.fields.items()},
            "outputs": {name: _spec(argument) for name, argument in self.outputs.items() if argument is not None},
            "notes": self.notes,
        }


def arrays_of(argument: Argument) -> list[Array]:
    return [] if argument is None else argument if isinstance(argument, list) else [argument]


def fields_of(record: Array, prefix: str = "") -> Iterator[tuple[str, Array]]:
    """A view of each number or array in a record. Those of inner records are named as in `softmax.rows`."""
    for name in record.dtype.names or ():
        if record[name].dtype.names is None:
            yield prefix + name, record[name]
        else:
            yield from fields_of(record[name], f"{prefix}{name}.")


def override(fields: Mapping[str, Array], values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if name not in fields:
            close = [field for field in fields if field.lower() == name.lower()]
            raise InputError(f"the tiling has no field '{name}'; {suggest(name, close or fields)}")
        try:
            numbers = specs.convert(value, fields[name].dtype)
            if numbers.size not in (1, fields[name].size):
                raise InputError(f"holds {fields[name].size} values, not {numbers.size}")
        except InputError as error:
            raise InputError(f"tiling field {name}: {error}") from None
        fields[name].flat[:] = numbers


def _spec(argument: Argument) -> str:
    return ";".join(f"{array.dtype}[{','.join(map(str, array.shape))}]" for array in arrays_of(argument))


def _plain(view: Array) -> Any:
    """JSON has no infinity or NaN, so those become text."""
    return (view if np.isfinite(view).all() else view.astype(str)).tolist()


def _brief(value: Any) -> str:
    if isinstance(value, str | float):
        return f"{value:g}" if isinstance(value, float) else value
    array = np.asarray(value, object if isinstance(value, list) else None)
    items = [_brief(item) if isinstance(item, float | list) else str(item) for item in array.ravel().tolist()]
    more = ",..." if len(items) > _MAX_ITEMS_SHOWN else ""
    return f"[{','.join(items[:_MAX_ITEMS_SHOWN])}{more}]" if array.ndim else items[0]


def _wrap(text: str, indent: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=indent, subsequent_indent="  ", break_on_hyphens=False)
