"""Whatever a basic call is given, it never raises, and it touches no byte outside its footprints."""

import random
import re
from enum import IntEnum
from typing import get_args

import numpy as np
import pytest

import ascendsim
from ascendsim.models.dtypes import as_dtype
from ascendsim.models.isa.call import Modes, lower
from ascendsim.models.isa.reference import basic_forms
from ascendsim.models.isa.types import TYPES
from ascendsim.models.tensors import REGISTERS, UB_BACKING_BYTES, VECCALC, Buffer, gm_kind

CHIP = ascendsim.load_chip("910b2")
WHOLE = Buffer(0, CHIP.ub_bytes, VECCALC, 0)
DTYPES = ["float16", "float32", "int16", "int32", "uint8", "int64"]
TRIALS = 4


def made_up(choose, cpp_type, dtypes):
    base, _, inner = cpp_type.removesuffix(">").partition("<")
    if base in ("Local", "Ub"):
        dtype = as_dtype(dtypes.get(inner, inner.replace("void", "uint8")))
        return WHOLE.get(dtype, choose([*range(0, 16384, 1024), 32, 8, 2, CHIP.ub_bytes - 32, 2**21]))
    if base in ("Global", "Gm"):
        return gm_kind(dtypes.get(inner, inner))
    if base == "List":
        item, _, length = inner.rpartition(", ")
        return tuple(made_up(choose, item, dtypes) for _ in range(int(length) if length.isdigit() else 2))
    if base in TYPES and issubclass(TYPES[base], IntEnum):
        return choose(list(TYPES[base]))
    if base in TYPES:
        return TYPES[base](
            *(made_up(choose, get_args(hint)[1], dtypes) for hint in TYPES[base].__annotations__.values())
        )
    if width := re.fullmatch(r"(u?)int(\d+)_t", base):
        largest = 2 ** (int(width[2]) - (not width[1])) - 1
        return min(choose([0, *[1, 1, 2, 3, 7, 8, 8, 15, 16, 64, 100] * 3, 300, largest, -1 * (not width[1])]), largest)
    words = choose([0, 5, 2**63, 2**64 - 1]), choose([0, 6, 2**64 - 1])
    return {"Bits": words, "bool": choose([False, True]), "dtype": dtypes["T"]}.get(base, 2)


def covered(footprints):
    inside = np.zeros(UB_BACKING_BYTES, bool)
    for footprint in footprints:
        inside[footprint.selector()] = True
    inside[REGISTERS:] = True
    return inside


@pytest.mark.parametrize("row", dict.fromkeys(form.row for form in basic_forms()), ids=lambda row: row.name)
def test_any_operands(row):
    choose = random.Random(row.name).choice
    noise = np.tile(np.random.default_rng(1).integers(0, 256, 2**14, np.uint8), UB_BACKING_BYTES // 2**14)
    for form in [form for form in basic_forms() if form.row is row] * TRIALS:
        source, _, result = choose(row.dtypes.split() * 9 + DTYPES).partition(">")
        dtypes = {"T": result or source, "U": source}
        inputs = [None if one.name == "scalar" else made_up(choose, one.type, dtypes) for one in form.signature.inputs]
        modes = choose([Modes(), Modes(), Modes(mask=0x50), Modes(counter_mode=True, mask=70)])
        try:
            plan = lower(form, tuple(inputs), modes, CHIP)
        except ascendsim.NotModelledError:
            continue
        for step in plan.steps[:6]:
            if step.compute and step.gm_end < noise.size:
                check_footprints(step, noise, form.text)


def check_footprints(step, noise, description):
    ub = noise.copy()
    reads, writes = step.exact(ub) if step.exact else (step.reads, step.writes)
    other = np.where(covered(reads), noise, ~noise)
    with np.errstate(all="ignore"):
        faults = [*step.faults, *(step.audit(ub, noise) if step.audit else ())]
        for memory in (ub, other):
            step.compute(memory, noise.copy() if step.gm else 2)
    if any(fault.kind == "misaligned" or "leads outside" in fault.message for fault in faults):
        return
    written = covered(writes)
    assert np.array_equal(ub[~written], noise[~written]), description
    if step.op != "Transpose":  # it leaves its work tensor as it was
        assert np.array_equal(ub[written], other[written]), description
