"""Tensors and attributes as users write them: `x.npy`, `float16[8,{n}]`, `int32[64]:0..9`, `int64[2]:3,4`."""

import ast
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim.models import documents, dtypes
from ascendsim.models.dtypes import Array, DType
from ascendsim.models.errors import InputError
from ascendsim.sim.operator import codes, expressions

MAX_TENSOR_BYTES = 4 << 30
MAX_RANK = 25

_SPEC = re.compile(r"(?P<dtype>\w+)?\s*(?:\[(?P<shape>[^\]]*)\])?\s*(?::(?P<values>.+))?", re.DOTALL)
_CHUNK = 1 << 20
_DEFAULT_RANGES = {"f": (-1, 1), "i": (-100, 100), "u": (0, 100), "b": (0, 1)}


@dataclass(frozen=True)
class Spec:
    """What the user said about one tensor. The operator supplies what an output leaves open."""

    dtype: DType | None = None
    shape: tuple[int, ...] | None = None
    values: Array | None = None
    format: int | None = None


class Reader:
    """Reads specs, filling in `{name}` from `params` and taking relative file names from `base`."""

    def __init__(self, params: Mapping[str, Any], base: Path, seed: int) -> None:
        self._params, self._base, self._seed = params, base, seed
        self.unused = set(params)

    def fill(self, value: Any) -> Any:
        def one(found: re.Match[str]) -> str:
            self.unused -= set(re.findall(r"\w+", found[1]))
            return str(expressions.evaluate(found[1], self._params))

        return re.sub(r"\{([^{}]*)\}", one, value) if isinstance(value, str) else value

    def tensors(self, name: str, given: Any, complete: bool) -> list[Spec]:
        """One spec, or several for a list. `complete` ones have values, which are random unless they are stated."""
        try:
            given = self.fill(given)
            items = (
                given.split(";") if isinstance(given, str) else given if isinstance(given, list | tuple) else [given]
            )
            # Each tensor has its own stream, so that its values do not depend on the other arguments.
            rng = np.random.default_rng([self._seed, *name.encode()])
            return [self._tensor(self.fill(item), rng, complete) for item in items]
        except InputError as error:
            raise type(error)(f"{name}: {error}") from None

    def _tensor(self, item: Any, rng: np.random.Generator, complete: bool) -> Spec:
        if isinstance(item, str) and (suffix := re.fullmatch(r"(.*)@(\w+)\s*", item)):
            return replace(self._tensor(suffix[1], rng, complete), format=codes.format_code(suffix[2]))
        if isinstance(item, os.PathLike) or (isinstance(item, str) and item.strip().lower().endswith(".npy")):
            item = load_npy(self._base / os.fspath(item).strip())
        if not isinstance(item, str):
            array = np.asarray(item)
            array = array.astype(array.dtype.newbyteorder("="), order="C", copy=False)
            return Spec(array.dtype, array.shape, array)
        found = _SPEC.fullmatch(item.strip())
        if not found or ((complete or found["values"]) and None in (found["dtype"], found["shape"])):
            raise InputError(f"'{item}' is neither a .npy file nor a dtype and shape such as float16[8,4096]")
        dtype = dtypes.as_dtype(found["dtype"]) if found["dtype"] else None
        shape = (
            None if found["shape"] is None else tuple(whole(size) for size in found["shape"].split(",") if size.strip())
        )
        if shape is not None:
            check_size(shape, dtype or np.dtype(np.uint8))
        if dtype is None or shape is None or not (complete or found["values"]):
            return Spec(dtype, shape)
        return Spec(dtype, shape, values(found["values"], dtype, shape, rng))


def check_size(shape: tuple[int, ...], dtype: DType) -> None:
    if min(shape, default=0) < 0 or len(shape) > MAX_RANK:
        raise InputError(f"{list(shape)} is not a shape, which has up to {MAX_RANK} sizes that are not negative")
    if math.prod(size or 1 for size in shape) * dtype.itemsize > MAX_TENSOR_BYTES:
        raise InputError(f"{dtype}{list(shape)} is larger than the limit of {MAX_TENSOR_BYTES >> 30} GiB")


def whole(value: Any) -> int:
    number = _number(value)
    if not math.isfinite(number) or number != int(number):
        raise InputError(f"'{value}' is not a whole number")
    return int(number)


def convert(values: Any, dtype: DType) -> Array:
    """Numbers, or their text, as an array. One that `dtype` cannot hold is refused, never wrapped."""
    items = values.strip("[]() ").split(",") if isinstance(values, str) else np.asarray(values, object).ravel()
    numbers = [(whole if dtype.kind in "iub" else _number)(item) for item in items if str(item).strip()]
    if dtype.kind in "iub":
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        if outside := [number for number in numbers if not low <= number <= high]:
            raise InputError(f"{outside[0]} does not fit {dtype}")
    with np.errstate(over="ignore"):
        array = np.array(numbers).astype(dtype) if dtype.kind == "V" else np.array(numbers, dtype)
    if outside := [
        given for given, held in zip(numbers, array, strict=True) if math.isfinite(given) and np.isinf(held)
    ]:
        raise InputError(f"{outside[0]} does not fit {dtype}")
    return array


def attribute(kind: str, value: Any) -> Any:
    """A Python value of the OpDef's type `kind`, from a value or from its text."""
    if kind == "String":
        return str(value)
    if kind == "ListListInt":
        try:
            return [attribute("ListInt", row) for row in (ast.literal_eval(value) if isinstance(value, str) else value)]
        except (SyntaxError, ValueError, TypeError):
            raise InputError(f"'{value}' is not a list of lists such as [[0,1],[2,3]]") from None
    values = convert(value, np.dtype({"Bool": "?", "Int": "i8", "Float": "f4"}[kind.removeprefix("List")])).tolist()
    if kind.startswith("List"):
        return values
    if len(values) != 1:
        raise InputError(f"'{value}' is not a single value")
    return values[0]


def _number(value: Any) -> int | float:
    text = str(value).strip().lower()
    number = {"true": 1, "false": 0, "inf": math.inf, "-inf": -math.inf, "nan": math.nan}.get(
        text, documents.number(text)
    )
    if number is None:
        raise InputError(f"'{value}' is not a number")
    return number


def load_npy(path: Path) -> Array:
    try:
        with path.open("rb") as file:
            array: Array = np.lib.format.read_array(file, allow_pickle=False)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, EOFError, MemoryError) as error:
        raise InputError(f"{path}: not a readable .npy file: {error}") from None
    # numpy saves bfloat16 as two plain bytes.
    return array.view(dtypes.as_dtype("bfloat16")) if array.dtype == np.dtype("V2") else array


def values(text: str | None, dtype: DType, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """The listed values, or random ones from a range such as `-1..1` or from the dtype's default range."""
    if text and ".." not in text:
        listed = convert(text, dtype)
        if listed.size not in (1, math.prod(shape)):
            raise InputError(f"{listed.size} values do not fill the shape {list(shape)}")
        return np.full(shape, listed[0]) if listed.size == 1 else listed.reshape(shape)
    ends = convert(text.split("..", 1), dtype).real.tolist() if text else _DEFAULT_RANGES.get(dtype.kind, (-1, 1))
    if len(ends) != 2 or not (ends[0] <= ends[1] and math.isfinite(ends[1] - ends[0])):
        raise InputError(f"'{text}' is not a range from a lower to a higher number")
    low, high = ends
    if dtype.kind in "iub":
        return np.asarray(rng.integers(low, high, shape, dtype, endpoint=True))
    array = np.empty(shape, dtype)
    reals = array.reshape(-1).view(np.float32 if dtype.kind == "c" else dtype)
    for at in range(0, reals.size, _CHUNK):  # they are drawn as float64, which is up to four times the size
        reals[at : at + _CHUNK] = rng.uniform(low, high, min(_CHUNK, reals.size - at))
    return array
