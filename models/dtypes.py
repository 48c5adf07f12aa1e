"""Element types, under their numpy and their Ascend C names."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascendsim.models.errors import InputError, suggest

Array = NDArray[Any]
DType = np.dtype[Any]

CPP_NAMES = {
    "bool": "bool",
    "int8": "int8_t",
    "uint8": "uint8_t",
    "int16": "int16_t",
    "uint16": "uint16_t",
    "int32": "int32_t",
    "uint32": "uint32_t",
    "int64": "int64_t",
    "uint64": "uint64_t",
    "float16": "half",
    "float32": "float",
    "float64": "double",
    "bfloat16": "bfloat16_t",
    "int4": "int4b_t",
}
_NUMPY_NAMES = {cpp: name for name, cpp in CPP_NAMES.items()} | {
    "fp16": "float16",
    "fp32": "float32",
    "bf16": "bfloat16",
}


@functools.cache
def as_dtype(spec: Any) -> DType:
    """A dtype from a numpy type, or from a name such as 'float16', 'half' or 'bfloat16_t'."""
    if not isinstance(spec, str | int | float | None):
        dtype: DType = np.dtype(spec)
        return dtype
    name = _NUMPY_NAMES.get(str(spec).lower(), str(spec).lower())
    if name not in CPP_NAMES and name != "complex64":
        raise InputError(f"unknown dtype '{spec}'; {suggest(str(spec), CPP_NAMES)}")
    if name in ("bfloat16", "int4"):
        import ml_dtypes  # slow to import, and most kernels never need it

        return as_dtype(getattr(ml_dtypes, name))
    return np.dtype(name)


@functools.cache
def name_of(dtype: DType) -> str:
    """`dtype.name`, which numpy works out anew on every use."""
    return dtype.name


@functools.cache
def bits(dtype: DType) -> int:
    return 4 if name_of(dtype) == "int4" else dtype.itemsize * 8
