"""Mathematical functions and activations, element by element. A regular one is one line of the table below."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.footprint import REPEAT_BYTES
from ascendsim.models.isa.library.routine import FLOATS, Need, Passes, Routine, routine, row
from ascendsim.models.tensors import LocalTensor


class Copies(NamedTuple):
    """Temporary space, as a multiple of the source's size."""

    of_16_bits: float
    of_32_bits: float
    least_bytes: int = 1 << 20  # if the routine can do with less than that many repeats

    def factor(self, element_bytes: int) -> float:
        return self.of_32_bits if element_bytes >= 4 else self.of_16_bits

    def need(self, count: int, element_bytes: int) -> Need:
        factor = self.factor(element_bytes)
        least = min(int(factor * REPEAT_BYTES), self.least_bytes)
        return Need(max(int(factor * count * element_bytes), least), least)


COPIES: dict[str, Copies] = {}

_TEMPLATE = "<T, bool isReuseSource=false>"
_ONE = f"{_TEMPLATE}(Local<T> dst, Local<T> src, tmp?, count?)"
_TWO = f"{_TEMPLATE}(Local<T> dst, Local<T> src0, Local<T> src1, tmp?, count?)"
_NO_TMP = f"{_TEMPLATE}(Local<T> dst, Local<T> src, count?)"
_CLAMP = f"{_TEMPLATE}(Local<T> dst, Local<T> src, tmp?, T scalar, count)"
_GELU = "<T, bool highPrecision=false, bool highPerformance=false>(Local<T> dst, Local<T> src, tmp?, count)"
_SWISH = f"{_TEMPLATE}(Local<T> dst, Local<T> src, count, T scalar)"
_SWIGLU = f"{_TEMPLATE}(Local<T> dst, Local<T> src0, Local<T> src1, float scalar, tmp?, count?)"


def function(
    name: str, signature: str, meaning: Callable[..., Array], passes: Passes, copies: Copies, dtypes: str = FLOATS
) -> None:
    """`meaning` takes the sources, then the scalar."""
    COPIES[name] = copies
    scalar_is_float = "float scalar" in signature

    @routine(name, signature, dtypes=dtypes)
    def build(this: Routine, dst: LocalTensor, count: int, high_precision: bool = False, **inputs: Any) -> None:
        sources = [inputs[key] for key in ("src", "src0", "src1") if key in inputs]
        if this.takes(dst, *sources):
            this.run(
                meaning,
                [row(source, count) for source in sources],
                [row(dst, count)],
                passes._replace(widens=passes.widens or high_precision).over(dst.dtype, count),
                # Some need less when they may reuse their source.
                copies.need(count, dst.dtype.itemsize)._replace(is_estimate=inputs.get("is_reuse_source", False)),
                None if "scalar" not in inputs else np.dtype(np.float32) if scalar_is_float else dst.dtype,
            )


def _special(name: str) -> Callable[[Array], Array]:
    def meaning(x: Array) -> Any:
        import scipy.special  # slow to import

        return getattr(scipy.special, name)(x)

    return meaning


def _swish(x: Array, beta: Any = 1) -> Any:
    return x / (1 + np.exp(-beta * x))


def _gelu(x: Array) -> Any:
    """The tanh approximation."""
    return _swish(x, 1.5957691216057308 * (1 + 0.044715 * x * x))


def _faster_gelu_v2(x: Array) -> Any:
    return x * (np.copysign(0.5 - 0.1444 * (np.minimum(np.abs(0.7071 * x), 1.769) - 1.769) ** 2, x) + 0.5)


# Passes(simple, binary, divide, transcendental)
function("Floor", _ONE, np.floor, Passes(1), Copies(2, 0))
function("Ceil", _ONE, np.ceil, Passes(1), Copies(2, 1))
function("Round", _ONE, np.rint, Passes(1), Copies(1, 0))
function("Trunc", _ONE, np.trunc, Passes(1), Copies(2, 1))
function("Frac", _ONE, lambda x: x - np.trunc(x), Passes(1, 1), Copies(4, 0))
function("Fmod", _TWO, lambda a, b: a - np.trunc(a / b) * b, Passes(1, 2, 1), Copies(8, 1))
function("Sign", _ONE, lambda x: (x > 0) * np.float32(1) - (x < 0), Passes(3, 5, widens=False), Copies(3, 3))
function("ClampMin", _CLAMP, np.maximum, Passes(2, widens=False), Copies(0.5, 0.25))
function("ClampMax", _CLAMP, np.minimum, Passes(2, widens=False), Copies(0.5, 0.25))
function("Xor", _TWO, np.bitwise_xor, Passes(1, 3, widens=False), Copies(1, 1), "int16 uint16")
function("Log", _NO_TMP, np.log, Passes(0, 0, 0, 1, widens=False), Copies(0, 0))
function("Log10", _NO_TMP, np.log10, Passes(1, 0, 0, 1, widens=False), Copies(0, 0))
function("Log2", _ONE, np.log2, Passes(1, 0, 0, 1), Copies(2, 0, 256))
function("Sin", _ONE, np.sin, Passes(16, 11), Copies(8, 3))
function("Cos", _ONE, np.cos, Passes(22, 12), Copies(8, 3))
function("Tan", _ONE, np.tan, Passes(16, 16, 1), Copies(10, 4))
function("Asin", _ONE, np.arcsin, Passes(21, 12, 1, 2), Copies(6, 2))
function("Acos", _ONE, np.arccos, Passes(23, 12, 1, 2), Copies(6, 2))
function("Atan", _ONE, np.arctan, Passes(33, 20, 4), Copies(12, 5))
function("Sinh", _ONE, np.sinh, Passes(3, 1, 0, 2), Copies(4, 1))
function("Cosh", _ONE, np.cosh, Passes(2, 1, 1, 1), Copies(6, 2))
function("Tanh", _ONE, np.tanh, Passes(5, 0, 1, 1), Copies(4, 1))
function("Asinh", _ONE, np.arcsinh, Passes(5, 3, 1, 2), Copies(3, 3))
function("Acosh", _ONE, np.arccosh, Passes(1, 3, 1, 2), Copies(2, 1))
function("Atanh", _ONE, np.arctanh, Passes(4, 0, 1, 1), Copies(4, 1))
function("Erf", _ONE, _special("erf"), Passes(13, 10, 1), Copies(8, 3))
function("Erfc", _ONE, _special("erfc"), Passes(22, 15, 2, 1), Copies(16, 7))
function("Lgamma", _ONE, _special("gammaln"), Passes(85, 95, 1, 5), Copies(26, 8))
function("Digamma", _ONE, _special("digamma"), Passes(48, 49, 8, 2), Copies(16, 7))
function("Sigmoid", _ONE, lambda x: 1 / (1 + np.exp(-x)), Passes(3, 0, 1, 1, widens=False), Copies(1, 1))
function("Silu", _NO_TMP, _swish, Passes(2, 0, 1, 1, widens=False), Copies(0, 0))
function("Swish", _SWISH, _swish, Passes(2, 0, 1, 1, widens=False), Copies(0, 0))
function("Gelu", _GELU, _gelu, Passes(6, 5, 1, 3, widens=False), Copies(6, 3, 768))
function("FasterGelu", _GELU, lambda x: _swish(x, 1.702), Passes(2, 0, 1, 1, widens=False), Copies(6, 3, 768))
function("FasterGeluV2", _GELU, _faster_gelu_v2, Passes(9, 4, 1, widens=False), Copies(6, 3, 768))
function("GeGLU", _TWO, lambda a, b: a * _gelu(b), Passes(3, 3, 1, 1), Copies(4, 0))
function("SwiGLU", _SWIGLU, lambda a, b, beta: a * _swish(b, beta), Passes(2, 1, 1, 1), Copies(6, 0))
function("ReGlu", _TWO, lambda a, b: a * np.maximum(b, 0), Passes(1, 1), Copies(6, 0), f"{FLOATS} bfloat16")
function(
    "Exp",
    "<T, uint8_t taylorExpandLevel, bool isReuseSource=false>(Local<T> dst, Local<T> src, tmp?, count)",
    np.exp,
    Passes(12, 12, 0, 1),
    Copies(8, 3, 1024),
)

COPIES["Axpy"] = Copies(4, 0)


@routine("Axpy", "<T, U, bool isReuseSource=false>(Local<T> dst, Local<U> src, U scalar, tmp, count)")
def _axpy(this: Routine, dst: LocalTensor, src: LocalTensor, count: int, **_: Any) -> None:
    if this.takes(dst, src):
        operands, work = [row(dst, count), row(src, count)], Passes(1, 1).over(src.dtype, count)
        need = COPIES["Axpy"].need(count, src.dtype.itemsize)
        this.run(lambda total, x, scalar: total + x * scalar, operands, operands[:1], work, need, src.dtype)


def power_copies(is_integer: bool, has_scalar: bool) -> Copies:
    return Copies(14, 4 + 2 * is_integer + has_scalar)


def power_need(count: int, element_bytes: int, is_integer: bool, has_scalar: bool) -> Need:
    """It works on floats, so a repeat holds 64 elements of any type."""
    factor, extra = power_copies(is_integer, has_scalar).factor(element_bytes), REPEAT_BYTES * (not is_integer)
    element_need = int(factor * element_bytes)
    return Need(element_need * max(count, 64) + extra, element_need * 64 + extra)


def _power(base: Array, exponent: Array) -> Any:
    if base.dtype.kind == "f":
        return np.power(base, exponent)
    # A negative power of a whole number is a fraction, which truncates to 0, unless the number is 1 or -1.
    return np.power(base, np.where(exponent < 0, exponent & 1, exponent)) * ((exponent >= 0) | (np.abs(base) == 1))


@routine(
    "Power",
    _TWO,
    f"{_TEMPLATE}(Local<T> dst, Local<T> src0, T scalar, tmp?, count?)",
    f"{_TEMPLATE}(Local<T> dst, T scalar, Local<T> src, tmp?, count?)",
    dtypes=f"{FLOATS} int32",
)
def _raise(this: Routine, dst: LocalTensor, count: int, **inputs: Any) -> None:
    sources = [inputs[key] for key in ("src", "src0", "src1") if key in inputs]
    is_integer, has_scalar = dst.dtype.kind == "i", len(sources) == 1
    if this.takes(dst, *sources):
        this.run(
            (lambda exponent, base: _power(base, exponent)) if "src" in inputs else _power,
            [row(source, count) for source in sources],
            [row(dst, count)],
            (Passes(31, 12, 1) if is_integer else Passes(25, 14, 0, 2)).over(dst.dtype, count),
            power_need(count, dst.dtype.itemsize, is_integer, has_scalar),
            dst.dtype if has_scalar else None,
        )
