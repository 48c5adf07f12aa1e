"""The fields of a tiling struct, read from the host program's debug information."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim.models import dtypes
from ascendsim.models.dtypes import DType

_RECORDS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
_KINDS = {2: "b", 4: "f", 5: "i", 6: "i"}  # by DWARF encoding; the rest are unsigned
_MACRO_BASE = "TilingDef<"  # what BEGIN_TILING_DATA_DEF derives from


@functools.lru_cache(maxsize=64)
def record_type(program: Path, name: str, nbytes: int | None = None) -> DType | None:
    """The struct `name` as a numpy record, whose metadata holds its name and whether the tiling macros made it."""
    from elftools.elf.elffile import ELFFile

    wanted = name.partition("<")[0].rpartition("::")[2].strip()
    with program.open("rb") as file:
        for unit in ELFFile(file).get_dwarf_info().iter_CUs():
            for entry in _types(unit.get_top_DIE()):
                if _name(entry).partition("<")[0] == wanted:
                    dtype = _dtype(entry)
                    if dtype.names and nbytes in (None, dtype.itemsize):
                        return dtype
    return None


def declarations(records: list[DType], known: set[str]) -> str:
    """The plain structs that the vendor's build generates for a kernel, inner ones first. `known` ones are left out."""
    text = ""
    for record in records:
        if not record.metadata or not record.metadata["from_macros"] or (name := record.metadata["name"]) in known:
            continue
        known.add(name)
        members = [(field, record[field].base, record[field].shape) for field in record.names or ()]
        text += declarations([base for _, base, _ in members if base.names is not None], known)
        text += f"struct alignas(8) {name} {{\n"
        for field, base, shape in members:
            kind = f"alignas(8) {base.metadata['name']}" if base.metadata else dtypes.CPP_NAMES[base.name]
            text += f"    {kind} {field}{''.join(f'[{size}]' for size in shape)};\n"
        text += "};\n"
    return text


def _types(scope: Any) -> Iterator[Any]:
    for entry in scope.iter_children():
        if entry.tag == "DW_TAG_namespace" and _name(entry) not in ("std", "__gnu_cxx", "gert", "ge", "ascendsim"):
            yield from _types(entry)
        elif entry.tag in (*_RECORDS, "DW_TAG_typedef"):
            yield entry


def _name(entry: Any) -> str:
    return str(_value(entry, "name", b"").decode())


def _value(entry: Any, attribute: str, default: Any = None) -> Any:
    found = entry.attributes.get(f"DW_AT_{attribute}")
    return default if found is None else found.value


def _target(entry: Any) -> Any:
    return entry.get_DIE_from_attribute("DW_AT_type")


def _dtype(entry: Any) -> DType:
    if entry.tag in _RECORDS:
        return _record(entry)
    if entry.tag == "DW_TAG_array_type":
        shape = tuple(_value(axis, "count", _value(axis, "upper_bound", -1) + 1) for axis in entry.iter_children())
        return np.dtype((_dtype(_target(entry)), shape))
    if entry.tag == "DW_TAG_base_type":
        return np.dtype(f"{_KINDS.get(_value(entry, 'encoding'), 'u')}{_value(entry, 'byte_size')}")
    if entry.tag == "DW_TAG_pointer_type" or _value(entry, "type") is None:
        return np.dtype(np.uint64)
    return _dtype(_target(entry))  # an alias, a qualifier or an enumeration


def _record(entry: Any) -> DType:
    fields: dict[str, tuple[DType, int]] = {}
    from_macros = False
    for child in entry.iter_children():
        offset = _value(child, "data_member_location", 0)
        if child.tag == "DW_TAG_inheritance" and _name(_target(child)).startswith(_MACRO_BASE):
            from_macros = True
        elif child.tag in ("DW_TAG_member", "DW_TAG_inheritance"):
            if _value(child, "declaration") or _value(child, "bit_size"):
                continue
            dtype, name = _dtype(_target(child)), _name(child)
            if name:
                fields[name.removesuffix("_") if from_macros and dtype.names is None else name] = (dtype, offset)
            else:  # a base class or an anonymous union
                fields |= {inner: (spec[0], offset + spec[1]) for inner, spec in (dtype.fields or {}).items()}
    formats, offsets = [dtype for dtype, _ in fields.values()], [offset for _, offset in fields.values()]
    spec: Any = {
        "names": list(fields),
        "formats": formats,
        "offsets": offsets,
        "itemsize": _value(entry, "byte_size", 0),
    }
    record: DType = np.dtype(spec, metadata={"name": _name(entry), "from_macros": from_macros})
    return record
