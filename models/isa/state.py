"""Calls that set a core's modes: the vector mask and atomics."""

from typing import Any

from ascendsim.models.dtypes import as_dtype, bits, name_of
from ascendsim.models.footprint import REPEAT_BYTES
from ascendsim.models.isa.call import FULL_MASK, Call, Modes
from ascendsim.models.isa.table import define

ATOMIC_DTYPES = "int8 int16 int32 float16 bfloat16 float32"


def _sets(names: str, **changes: Any) -> None:
    @define(names, "()")
    def build(call: Call) -> None:
        call.modes = call.modes._replace(**changes)


_sets("SetMaskNorm set_mask_norm", counter_mode=False)
_sets("SetMaskCount set_mask_count", counter_mode=True)
_sets("ResetMask", mask=FULL_MASK)
_sets("SetAtomicNone DisableDmaAtomic set_atomic_none", atomic=None)
_sets("InitSocState", **Modes()._asdict())


@define("SetVectorMask", "<dtype Dtype>(int32_t length)")
def _set_mask_length(call: Call, length: int, dtype: Any) -> None:
    call.set_mask(length, REPEAT_BYTES * 8 // max(bits(as_dtype(dtype)), 16))


def _atomic(name: str, operation: str) -> None:
    @define(name, "<dtype Dtype>()", dtypes=ATOMIC_DTYPES)
    def build(call: Call, dtype: Any) -> None:
        if call.check_dtype(as_dtype(dtype)):
            call.modes = call.modes._replace(atomic=operation, atomic_dtype=name_of(as_dtype(dtype)))


_atomic("SetAtomicAdd", "add")
_atomic("SetAtomicMax", "max")
_atomic("SetAtomicMin", "min")
