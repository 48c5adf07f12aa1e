"""Compares outputs with the expected ones, and names the line that stored the first wrong element."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array, name_of
from ascendsim.models.errors import InputError
from ascendsim.models.program import Program
from ascendsim.sim.arguments import Placed, same_bytes
from ascendsim.sim.findings import Findings, line

# Relative and absolute: a rounding or two in the type. Integers must be equal.
DEFAULT_TOLERANCES = {"float16": 1e-3, "bfloat16": 8e-3, "float32": 1e-5, "complex64": 1e-5, "float64": 1e-12}
_CHUNK = 1 << 20


@dataclass(frozen=True)
class Expected:
    """An output's expected values, or a function of no arguments that gives them, with optional tolerances.

    Masked elements of a numpy masked array may have any value.
    """

    values: Any
    rtol: float | None = None
    atol: float | None = None

    def evaluated(self, name: str, output: Array) -> "Expected":
        """With values of its own: a kernel that works in place must not change them."""
        values = np.asanyarray(self.values()) if callable(self.values) else np.array(self.values, subok=True)
        if values.size != output.size and values.ndim:
            raise InputError(f"'{name}' has {output.size:,} elements, but {values.size:,} are expected")
        return Expected(
            values.reshape(-1) if values.ndim else np.broadcast_to(values, output.size), self.rtol, self.atol
        )


def compare(placed: Placed, expected: Expected, program: Program, findings: Findings) -> bool:
    actual, wanted = placed.contents().reshape(-1), np.asarray(expected.values)
    if actual.dtype == wanted.dtype and same_bytes(actual, wanted):
        return True
    default = DEFAULT_TOLERANCES.get(name_of(actual.dtype), 0.0)
    rtol, atol = (default if given is None else given for given in (expected.rtol, expected.atol))
    wrong = np.concatenate(
        [
            at + _wrong(actual[at : at + _CHUNK], wanted[at : at + _CHUNK], rtol, atol)
            for at in range(0, actual.size + 1, _CHUNK)
        ]
    )
    wrong = wrong[~np.broadcast_to(getattr(expected.values, "mask", False), actual.size)[wrong]]
    if not wrong.size:
        return True
    first = int(wrong[0])
    store = _last_store(program, placed.address + first * actual.itemsize)
    origin = f"it was stored at {line(program[store[0]].sites[store[1]])}" if store else "no copy or SetValue stored it"
    message = (
        f"{wrong.size:,} of the {actual.size:,} elements of '{placed.name}' are wrong: {_ranges(wrong)}. "
        f"Element {first} is {actual[first]!s}, not {wanted[first]!s}; {origin}"
    )
    sites = [program[store[0]].sites[store[1]]] if store else []
    block, index = store or (None, None)
    findings.add("mismatch", "error", message, sites, block, index, [placed.name])
    return False


def _wrong(actual: Array, wanted: Array, rtol: float, atol: float) -> Array:
    if not rtol and not atol and name_of(actual.dtype) not in DEFAULT_TOLERANCES:
        return np.flatnonzero(actual != wanted)
    wide = np.complex128 if actual.dtype.kind == "c" else np.float64
    close = np.isclose(actual.astype(wide), wanted.astype(wide), rtol, atol, equal_nan=True)
    if name_of(actual.dtype) in DEFAULT_TOLERANCES:
        close |= actual == wanted.astype(actual.dtype)  # a wider reference may overflow the output's type
    return np.flatnonzero(~close)


def _ranges(indices: Array, shown: int = 4) -> str:
    breaks = np.flatnonzero(np.diff(indices) > 1)
    firsts, lasts = indices[np.append(0, breaks + 1)], indices[np.append(breaks, -1)]
    names = [f"{a} to {b}" if b > a else f"{a}" for a, b in zip(firsts[:shown], lasts[:shown], strict=True)]
    return ", ".join(names) + (" and more" if firsts.size > shown else "")


def _last_store(program: Program, address: int) -> tuple[int, int] | None:
    for block, steps in reversed(list(enumerate(program))):
        for index in reversed(range(len(steps.instructions))):
            instruction = steps.instructions[index]
            if instruction.stores and instruction.gm and 0 <= address - steps.operands[index] < instruction.gm_end:
                starts, ends = instruction.gm._replace(address=steps.operands[index]).intervals()
                if ((starts <= address) & (address < ends)).any():
                    return block, index
    return None
