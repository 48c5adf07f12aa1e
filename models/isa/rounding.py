"""Conversions between element types, in each of the chip's rounding modes."""

from collections.abc import Callable

import numpy as np

from ascendsim.models.dtypes import Array, DType, bits, name_of
from ascendsim.models.isa.types import RoundMode

_TO_WHOLE: dict[int, Callable[[Array], Array]] = {
    RoundMode.CAST_NONE: np.rint,
    RoundMode.CAST_RINT: np.rint,
    RoundMode.CAST_FLOOR: np.floor,
    RoundMode.CAST_CEIL: np.ceil,
    RoundMode.CAST_ROUND: lambda values: np.trunc(values + np.copysign(0.5, values)),
    RoundMode.CAST_TRUNC: np.trunc,
    RoundMode.CAST_ODD: np.rint,
}


def convert(values: Array, dtype: DType, mode: int = RoundMode.CAST_RINT, saturates: bool = True) -> Array:
    """From a float type to itself, this rounds to whole numbers. 4-bit results come as int8."""
    if "int" in name_of(dtype):
        whole = values if values.dtype.kind in "iu" else _TO_WHOLE[mode](values.astype(np.float64))
        return _narrowed(whole, dtype, saturates)
    if values.dtype == dtype:
        return _TO_WHOLE[mode](values.astype(np.float64)).astype(dtype)
    nearest = values.astype(dtype)
    return nearest if mode in (RoundMode.CAST_NONE, RoundMode.CAST_RINT) else _directed(values, nearest, mode)


def _narrowed(whole: Array, dtype: DType, saturates: bool) -> Array:
    width, stored = bits(dtype), np.dtype(np.int8) if bits(dtype) == 4 else dtype
    low = -(1 << width - 1) if stored.kind == "i" else 0
    high = low + (1 << width) - 1
    if whole.dtype.kind == "f":
        # A double cannot hold the largest int64, so that one is put in afterwards.
        whole = np.nan_to_num(whole)
        whole = np.where(whole < 2.0**63, whole.clip(-(2.0**63), 2.0**63 - 1024).astype(np.int64), 2**63 - 1)
    return np.asarray(whole.astype(np.int64).clip(low, high) if saturates else whole).astype(stored)


def _directed(values: Array, nearest: Array, mode: int) -> Array:
    """Each value lies between two neighbouring floats, whose bits differ by one. The mode picks one of them."""
    wide = np.longdouble if values.dtype.itemsize == 8 else np.float64
    codes = nearest.view(f"u{nearest.dtype.itemsize}")

    def magnitude(of: Array) -> Array:
        return np.asarray(np.abs(of.view(nearest.dtype).astype(np.float32)), wide)

    exact = np.abs(values.astype(wide))
    inner = codes - (magnitude(codes) > exact)
    is_inexact = magnitude(inner) < exact
    outer = inner + is_inexact
    if mode == RoundMode.CAST_ROUND:
        chosen = np.where(exact - magnitude(inner) == magnitude(outer) - exact, outer, codes)
    elif mode == RoundMode.CAST_ODD:
        chosen = inner | is_inexact
    elif mode == RoundMode.CAST_TRUNC:
        chosen = inner
    else:
        chosen = np.where((values < 0) == (mode == RoundMode.CAST_FLOOR), outer, inner)
    return np.asarray(chosen).view(nearest.dtype)
