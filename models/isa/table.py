"""The table of calls. A row has names and forms; a form has a C++ signature and a function that lowers it.

The Python language, the C++ declarations and the reference page are all made from these rows.
"""

import functools
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from ascendsim.models.isa.signature import Parameter, Signature, snake_case
from ascendsim.models.isa.types import TYPES
from ascendsim.models.tensors import GlobalTensor, LocalTensor

Builder = Callable[..., None]  # (call: Call, **inputs by their snake_case names)
B = TypeVar("B", bound=Builder)


@dataclass(eq=False)
class Form:
    row: "Row"
    text: str
    builder: Builder
    # A C++ condition. When it holds, the compiled kernel waits for the call's effects, as raw pointers may read them.
    flush_if: str
    # C++ expressions that are sent in place of parameters. Such a parameter with a default is not declared in C++.
    sent: Mapping[str, str]

    @functools.cached_property
    def signature(self) -> Signature:
        return Signature.parse(self.text)

    @functools.cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(snake_case(parameter.name) for parameter in self.signature.inputs)

    @functools.cached_property
    def operand_at(self) -> int | None:
        return next((at for at, parameter in enumerate(self.signature.inputs) if parameter.is_operand), None)

    def bind(self, arguments: tuple[Any, ...], keywords: Mapping[str, Any]) -> tuple[Any, ...] | None:
        """All of the form's inputs in order, with defaults filled in; None if the arguments do not fit it."""
        inputs = self.signature.inputs
        if len(arguments) > len(inputs) or not keywords.keys() <= set(self.names[len(arguments) :]):
            return None
        values = list(arguments)
        for parameter, name in zip(inputs[len(values) :], self.names[len(values) :], strict=True):
            if name not in keywords and parameter.default in (None, "block_idx", "block_num"):
                return None
            values.append(keywords[name] if name in keywords else _default(parameter))
        return tuple(values) if all(map(_fits, inputs, values)) else None


@dataclass(eq=False)
class Row:
    names: tuple[str, ...]  # the first is the one that traces show
    dtypes: str  # numpy names, separated by spaces; empty when the builder decides
    yields: bool  # a Python kernel yields on it
    forms: list[Form] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.names[0]


ROWS: dict[str, Row] = {}


def define(
    names: str,
    *signatures: str,
    dtypes: str = "",
    yields: bool = False,
    flush_if: str = "",
    sent: Mapping[str, str] | None = None,
) -> Callable[[B], B]:
    """Add forms to the row called `names` (a name and its aliases), lowered by the decorated function."""

    def register(builder: B) -> B:
        aliases = tuple(names.split())
        row = ROWS.get(aliases[0]) or Row(aliases, dtypes, yields)
        row.forms += [Form(row, text, builder, flush_if, sent or {}) for text in signatures]
        ROWS.update(dict.fromkeys(aliases, row))
        return builder

    return register


def _default(parameter: Parameter) -> Any:
    text = parameter.default or ""
    if parameter.type in TYPES:
        return TYPES[parameter.type]() if text == "{}" else TYPES[parameter.type][_member(text)]
    if parameter.type == "dtype":
        return text
    return text == "true" if text in ("true", "false") else float(text) if "." in text else int(text, 0)


def _member(text: str) -> str:
    return text.rpartition("::")[2].removeprefix("PIPE_")


def _fits(parameter: Parameter, value: object) -> bool:
    base = parameter.type.partition("<")[0]
    if base in TYPES:
        return isinstance(value, TYPES[base])
    if base in ("Local", "Ub", "Global", "Gm"):
        return isinstance(value, LocalTensor if base in ("Local", "Ub") else GlobalTensor)
    if base in ("Bits", "List", "TransDataParams"):
        return isinstance(value, tuple)
    if base == "dtype":
        return isinstance(value, str | type | np.dtype)
    if base.startswith(("int", "uint")):
        return isinstance(value, numbers.Integral)
    return not isinstance(value, LocalTensor | GlobalTensor | tuple)
