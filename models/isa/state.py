"""Calls that set a core's modes: the vector mask and atomics."""

from typing import Any

from ascendsim.models.dtypes import as_dtype, name_of
from ascendsim.models.isa.call import FULL_MASK, Call, Modes
from ascendsim.models.isa.table import define
from ascendsim.models.isa.types import MaskMode, SaturationMode

ATOMIC_DTYPES = "int8 int16 int32 float16 bfloat16 float32"


def _sets(names: str, **changes: Any) -> None:
    @define(names, "()")
    def build(call: Call) -> None:
        call.modes = call.modes._replace(**changes)


_sets("SetMaskNorm set_mask_norm", counter_mode=False)
_sets("SetMaskCount set_mask_count", counter_mode=True)
_sets("ResetMask", mask=FULL_MASK)
_sets("SetAtomicNone DisableDmaAtomic set_atomic_none", atomic=None)
for _dtype in ATOMIC_DTYPES.split():
    _sets(f"set_atomic_{_dtype.replace('int', 's').replace('float', 'f')}", atomic_dtype=_dtype)
_sets("InitSocState", **Modes()._asdict())


_MASK_TEMPLATE = "<dtype Dtype, MaskMode mode=MaskMode::NORMAL>"


@define("SetVectorMask set_vector_mask", f"{_MASK_TEMPLATE}(int32_t length)")
def _set_mask_length(call: Call, length: int, dtype: Any, mode: int) -> None:
    """It is `mode`, and not the core's own mode, that says whether this is a count or a number of bits."""
    lanes = min(max(int(length), 0), 128)
    call.modes = call.modes._replace(mask=int(length) if mode == MaskMode.COUNTER else (1 << lanes) - 1)


@define("SetVectorMask", f"{_MASK_TEMPLATE}(uint64_t high, uint64_t low)", "(uint64_t high, uint64_t low)")
def _set_mask_words(call: Call, high: int, low: int, **_: Any) -> None:
    call.set_mask((low, high), 128)


_SATURATIONS = {SaturationMode.FLOAT: "saturates_floats", SaturationMode.CAST: "saturates_casts"}


@define("SetSaturationFlag", "<SaturationMode mode>(bool enable)")
def _set_saturation(call: Call, enable: Any, mode: int) -> None:
    change: dict[str, Any] = {_SATURATIONS[mode]: bool(enable)}
    call.modes = call.modes._replace(**change)


@define("GetSaturationFlag", "<SaturationMode mode>() -> bool")
def _get_saturation(call: Call, mode: int) -> None:
    enabled = getattr(call.modes, _SATURATIONS[mode])
    call.answer = lambda _: enabled


def _atomic(names: str, operation: str | None) -> None:
    @define(names, "<dtype Dtype>()", *["()"] * bool(operation), dtypes=ATOMIC_DTYPES)
    def build(call: Call, dtype: Any = None) -> None:
        dtype = as_dtype(call.modes.atomic_dtype if dtype is None else dtype)
        if call.check_dtype(dtype):
            call.modes = call.modes._replace(atomic=operation or call.modes.atomic, atomic_dtype=name_of(dtype))


_atomic("SetAtomicAdd set_atomic_add", "add")
_atomic("SetAtomicMax set_atomic_max", "max")
_atomic("SetAtomicMin set_atomic_min", "min")
_atomic("SetAtomicType", None)
