"""A struct given by field name. Its layout is the compiler's own, read from debug information."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from ascendsim.launch_file.scope import Scope, at
from ascendsim.models.documents import Text, build
from ascendsim.models.dtypes import Array, DType, as_dtype
from ascendsim.models.errors import InputError, suggest
from ascendsim.sim.ascendc import toolchain
from ascendsim.sim.ascendc.kernel import Kernel, Parameter
from ascendsim.sim.operator import specs
from ascendsim.sim.operator.layout import record_type

_PROBE = "AscendsimProbe"
_MAX_BYTES = 1 << 20
_FLOAT_CLASSES = {"Float16<10>": "float16", "Float16<7>": "bfloat16"}


def struct_name(kernel: Kernel, parameter: Parameter) -> str | None:
    """The struct that a parameter takes when the launch file does not say: its own type, or the registered one."""
    if parameter.kind == "struct":
        return re.sub(r"\bconst\b|&", "", parameter.cpp_type).strip()
    return kernel.source.tiling_struct


def blank_struct(kernel: Kernel, name: str) -> Array:
    """The C++ type `name` as a numpy record full of zeros."""
    probe = (
        f'\n# 1 "<struct>"\nstruct {_PROBE} {{ {name} value; }}; unsigned long probe({_PROBE} p) {{ return sizeof p; }}'
    )
    try:
        built = toolchain.build([kernel.source.text + probe], ["-c", "-g2"])
    except toolchain.CompileError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{kernel.source.path} has no struct '{name}' ({cause}); give its full name") from None
    holder = record_type(built, _PROBE)
    dtype: DType | None = None if holder is None else holder["value"]
    if dtype is None or not dtype.names or dtype.itemsize > _MAX_BYTES:
        raise InputError(f"'{name}' is not a struct with fields, of up to {_MAX_BYTES >> 20} MiB")
    return np.zeros((), dtype)


def leaves(record: Array, prefix: str = "") -> Iterator[tuple[str, Array]]:
    """A view of each number or array of numbers, named as in `rows`, `softmax.rows` or `parts[1].rows`."""
    for name in record.dtype.names or ():
        field = record[name]
        if number_type := _number_type(field.dtype):
            yield prefix + name, field.view(number_type)
            continue
        for index in np.ndindex(field.shape):
            yield from leaves(field[(*index, ...)], f"{prefix}{name}{''.join(f'[{one}]' for one in index)}.")


def fill_struct(record: Array, given: Mapping[str, object], key: str, scope: Scope) -> None:
    """Every field must be given: one that is forgotten would be a silent zero."""
    fields, values = dict(leaves(record)), dict(_flattened(given, ""))
    for name, value in values.items():
        texts = build(list[Text], value if isinstance(value, list) else [value], name.place, f"{key}.{name}")
        with at(name, f"{key}.{name}"):
            if name not in fields:
                raise InputError(f"the struct has no such field; {suggest(name, fields)}")
            numbers = specs.convert([scope.number(text) for text in texts], fields[name].dtype)
            if isinstance(value, list) and numbers.size != fields[name].size:
                raise InputError(f"holds {fields[name].size} values, not {numbers.size}")
            fields[name].flat[:] = numbers
    if missing := [name for name in fields if name not in values]:
        raise InputError(
            f"the struct's {'field' if len(missing) == 1 else 'fields'} {', '.join(missing)} must be given"
        )


def _number_type(dtype: DType) -> DType | None:
    """The 16-bit floats are classes in C++, but numbers here."""
    if dtype.names is None:
        return dtype
    name = _FLOAT_CLASSES.get(dtype.metadata["name"]) if dtype.metadata else None
    return as_dtype(name) if name else None


def _flattened(given: Mapping[str, object], prefix: str) -> Iterator[tuple[Text, object]]:
    for key, value in given.items():
        name = Text(prefix + key, getattr(key, "place", ""))
        if isinstance(value, dict) and list(value.values()) != [""]:
            yield from _flattened(value, f"{name}.")
        elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            for index, item in enumerate(value):
                yield from _flattened(item, f"{name}[{index}].")
        else:
            yield name, value
