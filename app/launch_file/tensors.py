"""A launch file's tensors: their data, and the values that they should end with."""

import inspect
import math
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim import user_code
from ascendsim.launch_file.schema import Expectation, Tensor
from ascendsim.launch_file.scope import Scope, at
from ascendsim.models.documents import Text
from ascendsim.models.dtypes import Array, DType, as_dtype
from ascendsim.models.errors import InputError, suggest
from ascendsim.sim.deferred import Deferred
from ascendsim.sim.launch import Expected
from ascendsim.sim.operator import specs

Shape = tuple[int, ...]


def make_tensor(spec: Tensor, key: str, scope: Scope, seed: int, deferred: Deferred) -> Array:
    given = [name for name in ("random", "fill", "file") if getattr(spec, name) is not None]
    if len(given) > 1:
        raise InputError(f"give only one of {' and '.join(given)}")
    dtype, shape = None, None
    if spec.dtype is not None:
        with at(spec.dtype, f"{key}.dtype"):
            dtype = as_dtype(scope.text(spec.dtype))
    if spec.shape is not None:
        sizes = _listed(spec.shape)
        with at(sizes[0] if sizes else spec.dtype, f"{key}.shape"):
            shape = tuple(scope.whole(size) for size in sizes)
            specs.check_size(shape, dtype or np.dtype(np.uint8))
    if spec.file is not None:
        with at(spec.file, f"{key}.file"):
            return _read(scope.path(spec.file), dtype, shape)
    if dtype is None or shape is None:
        raise InputError("a tensor needs a dtype and a shape, or a .npy file")
    if not given:
        return np.zeros(shape, dtype)
    texts = _listed(spec.random or spec.fill or [])
    if not texts or (spec.random and len(texts) != 2):
        raise InputError("random takes a range such as [-1, 1], and fill a number or a list of them")
    # Each tensor has its own stream, so that its values do not depend on the other arguments.
    generator = np.random.default_rng([seed, *key.encode()])
    with at(texts[0], f"{key}.{given[0]}"):
        numbers = [str(scope.number(text)) for text in texts]
        if spec.random:
            return deferred.array(shape, dtype, lambda n: specs.values("..".join(numbers), dtype, (n,), generator))
        return specs.values(",".join(numbers), dtype, shape, generator)


def expectation(spec: Expectation, key: str, output: Array, scope: Scope, known: Mapping[str, Any]) -> Expected:
    """Files are read and functions called only when values are checked, and before the kernel runs."""
    if (spec.file is None) == (spec.function is None):
        raise InputError("expect takes either a file or a function")

    def values() -> Array:
        with at(spec.file or spec.function, f"{key}.expect"):
            if spec.file is None:
                found = _call(scope.text(spec.function or Text("")), scope.folder, known)
            elif _is_npy(path := scope.path(spec.file)):
                found = specs.load_npy(path)
            else:
                found = _read(path, output.dtype, output.shape)
            if found.dtype.kind in "OSU" or (found.ndim and found.size != output.size):
                given = "no array of numbers" if found.dtype.kind in "OSU" else _describe(found.dtype, found.shape)
                raise InputError(f"gives {given}, but the tensor is {_describe(output.dtype, output.shape)}")
            return found

    return Expected(values, spec.rtol, spec.atol)


def _call(reference: str, folder: Path, known: Mapping[str, Any]) -> Array:
    """A function asks by name for the arguments, parameters and struct fields that it needs."""
    function, keywords = user_code.function(reference, folder), dict[str, Any]()
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            keywords |= known
        elif name in known:
            keywords[name] = known[name]
        elif parameter.default is parameter.empty:
            raise InputError(f"{reference} takes '{name}', which the launch file lacks; {suggest(name, known)}")
    # Copies, so that a function that works in place cannot change what the kernel gets.
    return np.asarray(function(**deepcopy(keywords)))


def _read(path: Path, dtype: DType | None, shape: Shape | None) -> Array:
    if _is_npy(path):
        array = specs.load_npy(path)
        array = np.asarray(array, array.dtype.newbyteorder("="), order="C")
        if (dtype is not None and array.dtype != dtype) or (shape is not None and math.prod(shape) != array.size):
            wanted = _describe(array.dtype if dtype is None else dtype, array.shape if shape is None else shape)
            raise InputError(f"{path} holds {_describe(array.dtype, array.shape)}, not {wanted}")
        return array if shape is None else array.reshape(shape)
    if dtype is None or shape is None:
        raise InputError(f"{path} holds raw bytes, so the tensor needs a dtype and a shape")
    try:
        nbytes, wanted_bytes = path.stat().st_size, math.prod(shape) * dtype.itemsize
        if nbytes != wanted_bytes:
            raise InputError(f"{path} has {nbytes:,} bytes, but {_describe(dtype, shape)} takes {wanted_bytes:,}")
        return np.fromfile(path, dtype).reshape(shape)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _is_npy(path: Path) -> bool:
    return path.suffix.lower() == ".npy"


def _listed(texts: list[Text] | Text) -> list[Text]:
    return texts if isinstance(texts, list) else [texts]


def _describe(dtype: DType, shape: Shape) -> str:
    return f"{dtype}[{','.join(map(str, shape))}]"
