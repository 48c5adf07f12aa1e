"""What all routines share: their forms, their temporary buffer, and their cost as a run of basic passes.

A routine is one instruction. It reads all of its inputs, spoils its temporary buffer, and then writes its outputs.
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ascendsim.models.dtypes import Array, DType, bits, name_of
from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BLOCKS, REPEAT_BYTES, Footprint, bitmap, ceil_div
from ascendsim.models.instruction import WORK, Instruction, Work
from ascendsim.models.isa.call import FULL_MASK, Call, scalar_of
from ascendsim.models.isa.operands import Operand
from ascendsim.models.isa.table import define
from ascendsim.models.pipes import V
from ascendsim.models.tensors import VECCALC, Buffer, LocalTensor

FLOATS = "float16 float32"
WORDS = "float16 bfloat16 float32 int16 uint16 int32 uint32"

B = TypeVar("B", bound=Callable[..., None])

_SPOILT = 0xFF  # bytes of this are a NaN in every float type
_MAX_ROUNDS = 1024  # more than any count that fits in UB can need


class Need(NamedTuple):
    """Bytes of temporary buffer: enough to work in one round, and the least that works at all."""

    most: int = 0
    least: int = 0
    is_estimate: bool = False

    @classmethod
    def exactly(cls, nbytes: int) -> "Need":
        return cls(nbytes, nbytes)


class Matrix(NamedTuple):
    """The first `columns` elements of each of some rows."""

    tensor: LocalTensor
    rows: int
    columns: int
    pitch: int = 0  # elements from one row to the next, if there is a gap

    @property
    def operand(self) -> Operand:
        if self.pitch in (0, self.columns) or not self.rows * self.columns:
            return Operand.first(self.tensor, self.rows * self.columns)
        size = self.tensor.dtype.itemsize
        footprint = Footprint.bursts(self.tensor.address, self.columns * size, self.rows, self.pitch * size)
        return Operand.of(self.tensor, (footprint,))

    def view(self, ub: Array) -> Array:
        dtype = self.tensor.dtype
        strides = (self.pitch or self.columns) * dtype.itemsize, dtype.itemsize
        return np.ndarray((self.rows, self.columns), dtype, ub, self.tensor.address, strides)


def row(tensor: LocalTensor, count: int) -> Matrix:
    return Matrix(tensor, 1, count)


def column(tensor: LocalTensor, count: int) -> Matrix:
    return Matrix(tensor, count, 1)


class Passes(NamedTuple):
    """How often a routine goes over its data, by the cost class of the instruction."""

    simple: int = 0
    binary: int = 0
    divide: int = 0
    transcendental: int = 0
    reductions: int = 0  # each folds every row, reduces what is left, and spreads the result over a block
    widens: bool = True  # 16-bit data is cast to 32 bits and back

    def over(self, dtype: DType, columns: int, rows: int = 1) -> list[Work]:
        casts = 2 * (self.widens and bits(dtype) < 32)
        width = 32 if casts else bits(dtype)
        repeats = rows * ceil_div(columns * width, 8 * REPEAT_BYTES)
        counts = {
            ("simple", repeats): self.simple + casts,
            ("binary", repeats): self.binary,
            ("divide", repeats): self.divide,
            ("transcendental", repeats): self.transcendental,
        }
        work = [Work(cost, width, length) for (cost, length), times in counts.items() for _ in range(times)]
        fold = [Work("binary", width, repeats - rows)] if repeats > rows else []
        finish = [Work("reduce_repeat", width, rows), Work("simple", width, ceil_div(rows, REPEAT_BLOCKS))]
        return work + (fold + finish) * self.reductions


class Routine:
    """What a routine's builder works with."""

    def __init__(self, call: Call, dtypes: str, tmp: LocalTensor | None, tmp_bytes: int) -> None:
        self.call, self._dtypes, self._is_given = call, dtypes, tmp is not None
        if tmp is None:
            top = call.modes.stack_address
            tmp = Buffer(top, max(call.chip.ub_host_bytes - top, 0), VECCALC, 0).get(np.uint8)
        self.tmp = tmp.reinterpret_cast(np.uint8)
        self.tmp_bytes = max(self.tmp.size, 0) if tmp_bytes < 0 else tmp_bytes

    def takes(self, *tensors: LocalTensor) -> bool:
        return all(self.call.check_dtype(tensor.dtype, self._dtypes) for tensor in tensors)

    def require(self, condition: object, message: str) -> bool:
        if not condition:
            self.call.fault("bad-operand", message)
        return bool(condition)

    def has_rows(self, tensor: LocalTensor, columns: int, pitch: int) -> bool:
        """Whether rows of this length and spacing are ones that the vector unit can step through."""
        return self.require(
            0 < columns <= pitch and not pitch % tensor.block_elements,
            f"has rows of {columns} elements, {pitch} apart; rows must not be empty, and must be padded to a "
            f"multiple of {BLOCK_BYTES} bytes",
        )

    def run(
        self,
        meaning: Callable[..., Any],
        reads: Sequence[Matrix],
        writes: Sequence[Matrix],
        work: Sequence[Work],
        need: Need | None = None,
        scalar: DType | None = None,
        spoils: Sequence[Matrix] = (),
        exact: bool = False,
    ) -> None:
        """`meaning` takes each input, then the call's scalar if it has one, and returns each output.

        Narrow floats reach it as float32, unless it only moves them and asks for them `exact`.
        """
        need = need or Need()
        scratch = row(self.tmp, min(need.most, self.tmp_bytes))
        self._check_scratch(scratch, need, [*reads, *writes])
        spoilt = [matrix for matrix in (scratch, *spoils) if matrix.columns]
        prepare = np.array if exact else _widened

        def compute(ub: Array, operand: Any) -> None:
            values = [prepare(matrix.view(ub)) for matrix in reads]
            results = meaning(*values) if scalar is None else meaning(*values, prepare(scalar_of(scalar, operand)))
            for matrix in spoilt:
                matrix.view(ub).view(np.uint8)[:] = _SPOILT
            for matrix, result in zip(writes, results if isinstance(results, tuple) else (results,), strict=False):
                matrix.view(ub)[:] = result

        # With less room than it would like, a routine takes its data in several rounds.
        rounds = min(ceil_div(need.most, max(scratch.columns, need.least, 1)) or 1, _MAX_ROUNDS)
        passes = tuple(one._replace(repeats=ceil_div(one.repeats, rounds)) for one in work) * rounds
        instruction = Instruction(self.call.name, int(V), WORK, work=passes, estimated=True, compute=compute)
        # The barriers between its passes also order it against its neighbours.
        self.call.sync(V, V)
        self.call.emit(instruction, [one.operand for one in reads], [one.operand for one in (*writes, *spoilt)])
        self.call.sync(V, V)
        self.call.modes = self.call.modes._replace(counter_mode=False, mask=FULL_MASK)

    def _check_scratch(self, scratch: Matrix, need: Need, operands: Sequence[Matrix]) -> None:
        where = "its temporary buffer" if self._is_given else "the UB above the last InitBuffer"
        if self.tmp_bytes < need.least and not need.is_estimate:
            message = f"needs {need.least} bytes of temporary space, but {where} has {self.tmp_bytes}; enlarge it"
            self.call.fault("bad-operand", message, "warning")
        inside = [
            one.operand for one in operands if 0 <= one.tensor.address <= one.operand.end <= self.call.chip.ub_bytes
        ]
        used = bitmap((footprint for operand in inside for footprint in operand.footprints), BLOCK_BYTES)
        if scratch.tensor.address >= 0 and used & bitmap(scratch.operand.footprints, BLOCK_BYTES):
            message = f"works in {where}, which overlaps an operand; give it a buffer of its own"
            self.call.fault("bad-operand", message, "warning")


def _widened(values: Array) -> Array:
    return values.astype(np.float32 if name_of(values.dtype) in ("float16", "bfloat16") else values.dtype)


def routine(names: str, *signatures: str, dtypes: str = FLOATS, **sent: str) -> Callable[[B], B]:
    """Define a routine, whose builder takes a Routine in place of a Call.

    In a signature, `tmp` is the temporary buffer, and `tmp?` makes one form with it and one without. `count?` is a
    count that, if left out, is the size of the first source. `sent` holds C++ expressions that stand for parameters.
    """

    def register(builder: B) -> B:
        @functools.wraps(builder)
        def build(call: Call, tmp: LocalTensor | None = None, tmp_bytes: int = -1, **inputs: Any) -> None:
            if inputs.get("count", 0) == -1:
                inputs["count"] = inputs["src" if "src" in inputs else "src0"].size
            builder(Routine(call, dtypes, tmp, tmp_bytes), **inputs)

        for signature in signatures:
            for text, implied in _forms(signature):
                define(names, text, dtypes=dtypes, sent=implied | sent)(build)
        return builder

    return register


def _forms(signature: str) -> list[tuple[str, dict[str, str]]]:
    head, _, parameters = signature.partition("(")
    parameters, _, returns = parameters.rpartition(")")
    choices = [(item[:-1], "") if item.endswith("?") else (item,) for item in parameters.split(", ")]
    forms = []
    for chosen in itertools.product(*choices):
        items = [{"tmp": "Local<uint8_t> tmp", "count": "uint32_t count"}.get(item, item) for item in chosen if item]
        implied = {}
        if "count?" in parameters and "count" not in chosen:
            items.append("int64_t count=-1")
            implied["count"] = f"ascendsim::stated_size({'src0' if ' src0' in parameters else 'src'})"
        if "tmp" in chosen:
            items.append("int64_t tmpBytes=-1")
            implied |= {"tmp": "ascendsim::or_empty(tmp)", "tmpBytes": "ascendsim::stated_size(tmp)"}
        forms.append((f"{head}({', '.join(items)}){returns}", implied))
    return forms
