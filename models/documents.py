"""YAML files read into dataclasses, with errors that name the file, the line and the key.

Every scalar is read as text and gets its type from the field that it fills. So `1e6` can be an integer and
`910_9362` a name, whatever YAML 1.1 would make of them.
"""

import dataclasses
import math
import re
import types
import typing
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import yaml

from ascendsim.models.errors import InputError, suggest

T = TypeVar("T")

MAX_FILE_BYTES = 1 << 20
MAX_DEPTH = 32
MAX_NODES = 50_000  # after aliases are expanded

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_SHAPES: dict[type, str] = {dict: "a section of 'key: value' lines", list: "a list", str: "a single value"}
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Text(str):
    """A scalar as it was written, and where."""

    place: str
    quoted: bool

    def __new__(cls, text: str, place: str = "", quoted: bool = False) -> Self:
        self = super().__new__(cls, text)
        self.place, self.quoted = place, quoted
        return self


def within(low: float, high: float, default: Any = dataclasses.MISSING) -> Any:
    """A dataclass field that `build` holds to a range."""
    return dataclasses.field(default=default, metadata={"range": (low, high)})


def read_versioned(path: Path, version: int, room: int = 1) -> dict[str, Any]:
    """A file of a format that has a `version` key. One that leaves it out is taken to be of this version."""
    data = read(path, room)
    if (given := build(int, data.pop("version", version), str(path), "version")) != version:
        raise InputError(f"{path}: format version {given} is unknown; this release reads version {version}")
    return data


def read(path: Path, room: int = 1) -> dict[str, Any]:
    """A YAML file as dicts, lists and `Text`. `room` multiplies the limits on its size."""
    max_bytes, max_nodes = MAX_FILE_BYTES * room, MAX_NODES * room
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
        if len(content) > max_bytes:
            raise ValueError(f"larger than the limit of {max_bytes >> 20} MiB")
        root = _Composer(content, max_nodes).get_single_node()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path}: byte {error.position}: {error.reason}; save the file as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}:{line}: {_syntax_error(error)}") from None
    except (ValueError, OverflowError) as error:  # also from an escape that names no character
        raise InputError(f"{path}: {error}") from None
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path}: expected lines of the form 'key: value'")
    return typing.cast(dict[str, Any], _expand(root, path, [max_nodes, max_nodes], 0))


def _syntax_error(error: yaml.MarkedYAMLError) -> str:
    problem = error.problem or ""
    if "'\\t'" in problem:
        return "found a tab; YAML takes only spaces"
    if error.context and error.context_mark:
        return f"{problem} ({error.context} from line {error.context_mark.line + 1})"
    return problem


class _Composer(yaml.BaseLoader):
    """Stops at a limit, before the parser has spent time on the rest."""

    def __init__(self, content: bytes, max_nodes: int) -> None:
        super().__init__(content)
        self.depth, self.nodes, self.max_nodes = 0, 0, max_nodes

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        self.depth, self.nodes = self.depth + 1, self.nodes + 1
        if self.depth > MAX_DEPTH or self.nodes > self.max_nodes:
            problem = f"goes past the limit of {self.max_nodes:,} values or {MAX_DEPTH} levels"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=self.get_mark())
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


def _expand(node: yaml.Node, path: Path, budget: list[int], depth: int) -> Any:
    place = f"{path}:{node.start_mark.line + 1}"
    budget[0] -= 1  # the values left, and the limit
    if budget[0] < 0 or depth > MAX_DEPTH:
        raise InputError(f"{place}: expands past the limit of {budget[1]:,} values or {MAX_DEPTH} levels")
    if isinstance(node, yaml.ScalarNode):
        return Text(node.value, place, quoted=node.style is not None)
    if isinstance(node, yaml.SequenceNode):
        return [_expand(item, path, budget, depth + 1) for item in node.value]
    mapping: dict[str, Any] = {}
    for pair in node.value:
        key, value = (_expand(item, path, budget, depth + 1) for item in pair)
        if not isinstance(key, Text):
            raise InputError(f"{place}: a key must be a plain name")
        if key in mapping:
            raise InputError(f"{key.place}: '{key}' is given twice")
        mapping[key] = value
    shared = mapping.pop("<<", [])
    for defaults in shared if isinstance(shared, list) else [shared]:
        if not isinstance(defaults, dict):
            raise InputError(f"{place}: '<<' takes a mapping")
        mapping = defaults | mapping
    return mapping


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, section by section."""
    merged = dict(base)
    for key, value in changes.items():
        old = merged.get(key)
        if isinstance(old, dict) and (isinstance(value, dict) or value == ""):
            merged[key] = merge(old, value or {})
        else:
            merged.pop(key, None)  # so that the key too has the place of the change
            merged[key] = value
    return merged


def number(text: str) -> int | float | None:
    """The number that a text spells, if any. Whole numbers are integers, unless written with a point."""
    digits = re.sub(r"(?<=\d)_(?=\d)", "", text.strip())
    if re.fullmatch(r"[-+]?0[xX][0-9a-fA-F]{1,32}", digits):
        return int(digits, 16)
    if len(digits) > 400 or not _NUMBER.fullmatch(digits):
        return None
    exact = Decimal(digits)
    is_whole = exact == exact.to_integral_value() and ("." not in digits or "e" in digits.lower())
    return int(exact) if is_whole and abs(exact) < 2**64 else float(exact)


def plain(value: Any) -> Any:
    """A value whose field has no type: numbers, booleans and null as YAML 1.2 reads them, and the rest as text."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if not isinstance(value, Text):
        return value
    if value.quoted:
        return str(value)
    parsed = number(value)
    return parsed if parsed is not None else _WORDS.get(value.lower(), str(value))


def build(kind: type[T], data: Any, place: str, key: str = "") -> T:
    """Convert `data` to `kind`: a dataclass, dict, list, union, literal or scalar type.

    `Any` gives what `plain` gives. `Text` keeps a scalar's place, and `object` all of `data`, for a later step.
    """
    return typing.cast(T, _build(kind, data, place, key))


def _build(kind: Any, data: Any, place: str, key: str) -> Any:
    place = getattr(data, "place", "") or place
    origin, options = typing.get_origin(kind), typing.get_args(kind)
    if kind in (Any, object):
        return plain(data) if kind is Any else data
    if origin in (types.UnionType, typing.Union):
        if type(None) in options and plain(data) is None:
            return None
        fitting = [option for option in options if _shape_of(option) is _shape_of(type(data))]
        return _build((fitting or options)[0], data, place, key)
    if kind is Text and isinstance(data, dict) and list(data.values()) == [""]:
        return Text(f"{{{next(iter(data))}}}", place)  # YAML takes an unquoted {name} for a mapping
    if _shape_of(kind) is not str and isinstance(data, Text) and not data:
        data = _shape_of(kind)()  # a heading whose lines are all commented out
    if _shape_of(kind) is not _shape_of(type(data)):
        raise InputError(f"{place}: '{key}' must be {_SHAPES[_shape_of(kind)]}")
    if dataclasses.is_dataclass(kind):
        return _build_dataclass(kind, data, place, key)
    if origin is dict:
        return {
            name if options[1] is object else str(name): _build(
                options[1], item, getattr(name, "place", place), f"{key}.{name}"
            )
            for name, item in data.items()
        }
    if origin is list:
        return [_build(options[0], item, place, f"{key}[{at}]") for at, item in enumerate(data)]
    if origin is Literal:
        if str(data) not in options:
            raise InputError(f"{place}: '{key}' cannot be '{data}'; {suggest(str(data), options)}")
        return str(data)
    return Text(data, place) if kind is Text else _build_scalar(kind, str(data), f"{place}: '{key}'")


def _shape_of(kind: Any) -> type:
    base = typing.get_origin(kind) or kind
    return dict if base is dict or dataclasses.is_dataclass(base) else list if base is list else str


def _build_scalar(kind: type, text: str, subject: str) -> Any:
    if kind is str:
        return text
    if kind is bool:
        if text.lower() not in _SWITCHES:
            raise InputError(f"{subject} must be true or false, not '{text}'")
        return _SWITCHES[text.lower()]
    value = number(text)
    if value is None or not math.isfinite(value) or (kind is int and value != int(value)):
        raise InputError(f"{subject} must be {'a whole' if kind is int else 'a'} number, not '{text}'")
    return kind(value)


def _build_dataclass(kind: Any, data: dict[str, Any], place: str, key: str) -> Any:
    fields = {field.name: field for field in dataclasses.fields(kind)}
    prefix = f"{key}." if key else ""
    values = {}
    for name, item in data.items():
        here = getattr(item, "place", "") or getattr(name, "place", "") or place
        if name not in fields:
            hint = suggest(name, _key_names(kind, "")).replace("mean '", f"mean '{prefix}")
            raise InputError(f"{here}: unknown key '{prefix}{name}'; {hint}")
        value = values[str(name)] = _build(fields[name].type, item, here, prefix + name)
        low, high = fields[name].metadata.get("range", (None, None))
        if low is not None and value is not None and not low <= value <= high:
            raise InputError(f"{here}: '{prefix}{name}' must be from {low:,} to {high:,}, not {item}")
    for name, field in fields.items():
        if name not in values and field.default is field.default_factory is dataclasses.MISSING:
            raise InputError(f"{place}: '{prefix}{name}' is missing")
    return kind(**values)


def _key_names(kind: Any, prefix: str) -> list[str]:
    """The keys of a section, and those of its subsections, where a stray key may belong."""
    names = []
    for field in dataclasses.fields(kind):
        names.append(prefix + field.name)
        if dataclasses.is_dataclass(field.type):
            names += _key_names(field.type, f"{prefix}{field.name}.")
    return names
