"""Lowering one call to instructions. The result depends only on the inputs and the core's modes, so it is reused."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, get_args

import numpy as np

from ascendsim.models.chip import Chip
from ascendsim.models.dtypes import CPP_NAMES, Array, DType, name_of
from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BYTES, bitmap
from ascendsim.models.instruction import (
    WORK,
    Audit,
    Fault,
    Instruction,
    Walk,
    Work,
    barrier,
    internal_sync,
    scalar_call,
)
from ascendsim.models.isa.operands import Lanes, Operand
from ascendsim.models.isa.signature import camel_case
from ascendsim.models.isa.table import Form
from ascendsim.models.pipes import Pipe, V
from ascendsim.models.tensors import REGISTERS, VECCALC, Buffer, LocalTensor

FULL_MASK = (1 << 128) - 1
MAX_REPEATS = 255
_STRIDE_LIMITS = {"uint8_t": 2**8 - 1, "uint16_t": 2**16 - 1, "uint32_t": 2**32 - 1}


class Modes(NamedTuple):
    """A core's control registers."""

    counter_mode: bool = False
    mask: int = FULL_MASK  # in counter mode, the low word is the element count
    atomic: str | None = None  # add, max or min
    atomic_dtype: str = "float32"
    deq_scale: int = 0x3C00  # the DEQSCALE register; its low bits are a half, at first 1.0
    deq_table: LocalTensor | None = None  # where the register points, when it scales each lane differently
    saturates_floats: bool = False  # half and bfloat16 results never become infinite or NaN
    saturates_casts: bool = True  # casts to integers clamp, and do not wrap round
    pad_value: bytes = b""
    stack_address: int = 0  # the top of the TPipe's buffers; library routines work in the UB above it


class Plan(NamedTuple):
    steps: tuple[Instruction, ...]
    modes: Modes | None  # afterwards, if they changed
    answer: Callable[[Array], Any] | None  # what the call returns, from UB once its steps are done


def lower(form: Form, inputs: tuple[Any, ...], modes: Modes, chip: Chip) -> Plan:
    call = Call(form.row.name, modes, chip, form.row.dtypes)
    if all(call.check_range(f"a {name} of", value, 0, limit) for name, value, limit in _strides(form, inputs)):
        form.builder(call, **dict(zip(form.names, inputs, strict=True)))
    if call.faults or not call.steps:
        call.emit(Instruction(call.name, 0, WORK) if call.faults else scalar_call(call.name, "flag"))
    return Plan(tuple(call.steps), None if call.modes == modes else call.modes, call.answer)


def _strides(form: Form, inputs: tuple[Any, ...]) -> Iterator[tuple[str, int, int]]:
    """Each stride among a call's inputs, with the most that the chip's field holds."""
    for parameter, value in zip(form.signature.inputs, inputs, strict=True):
        if parameter.name.endswith("Stride"):
            yield parameter.name, value, _STRIDE_LIMITS.get(parameter.type, 2**16 - 1)
        for field, hint in getattr(type(value), "__annotations__", {}).items() if isinstance(value, tuple) else ():
            if field.endswith("stride"):
                yield camel_case(field), getattr(value, field), _STRIDE_LIMITS.get(get_args(hint)[1], 2**32 - 1)


def scalar_of(dtype: DType, value: Any) -> Array:
    """A scalar operand as the chip would hold it: rounded, or wrapped round."""
    return np.asarray(value).astype(dtype)


def spelled(dtypes: str) -> str:
    """A row's dtypes in C++ words: 'float16 int8>float16' is 'half, int8_t to half'."""
    return ", ".join(" to ".join(CPP_NAMES.get(name, name) for name in one.split(">")) for one in dtypes.split())


@functools.cache
def _whole_ub(nbytes: int) -> Buffer:
    return Buffer(0, nbytes, VECCALC, 0)


class Call:
    """What a row's builder works with."""

    def __init__(self, name: str, modes: Modes, chip: Chip, dtypes: str = "") -> None:
        self.name, self.modes, self.chip, self.dtypes = name, modes, chip, dtypes
        self.steps: list[Instruction] = []
        self.faults: list[Fault] = []
        self.answer: Callable[[Array], Any] | None = None
        self.sets_mask = True

    def fault(self, kind: str, message: str, severity: str = "error", buffer: Buffer | None = None) -> None:
        """Report a fault with the next instruction. The message follows the call's name."""
        self.faults.append(Fault(kind, severity, f"{self.name} {message}", buffer))

    def check_dtype(self, dtype: DType, allowed: str = "", source: DType | None = None) -> bool:
        """`dtype` is the result's. One that differs from its source's is allowed as 'source>result'."""
        names = (allowed or self.dtypes).split()
        name = name_of(dtype) if source is None or source == dtype else f"{name_of(source)}>{name_of(dtype)}"
        if name not in names:
            self.fault("bad-operand", f"does not take {spelled(name)} on this chip; use {spelled(' '.join(names))}")
        return name in names

    def check_range(self, what: str, value: int, low: int, high: int) -> bool:
        if not low <= value <= high:
            self.fault("bad-operand", f"has {what} {value}, but it must be from {low} to {high}")
        return low <= value <= high

    def lanes(
        self,
        element_bits: int,
        count: int | None = None,
        mask: int | tuple[int, ...] = 0,
        repeat_time: int = 0,
        is_set_mask: bool = True,
        max_repeats: int = MAX_REPEATS,
    ) -> Lanes:
        """The lanes of a call with a count, or with a mask and repeats, and its effect on the mask register."""
        width, self.sets_mask = REPEAT_BYTES * 8 // element_bits, bool(is_set_mask)
        if count is not None and is_set_mask:
            self.modes = self.modes._replace(counter_mode=False, mask=FULL_MASK)
            return self._counted(count, width)
        if is_set_mask:
            self.set_mask(mask, width)
        if self.modes.counter_mode:
            return self._counted(self.modes.mask & 0xFFFF_FFFF, width)
        if count is not None:
            return Lanes.masked(self.modes.mask, 1, width)
        return Lanes.masked(self.modes.mask, self.repeats(repeat_time, max_repeats), width)

    def repeats(self, repeat_time: int, limit: int = MAX_REPEATS) -> int:
        """The repeats that the chip makes: it keeps only the low bits of too large a count."""
        self.check_range("a repeat count of", repeat_time, 0, limit)
        return int(repeat_time) % (limit + 1)

    def set_mask(self, mask: int | tuple[int, ...], width: int) -> None:
        """Set the mask register from a lane count or from two words, low word first."""
        if isinstance(mask, tuple):
            value = sum(int(word) % 2**64 << 64 * at for at, word in enumerate(mask[:2]))
        else:
            value = int(mask) if self.modes.counter_mode else (1 << max(0, min(int(mask), width))) - 1
        self.modes = self.modes._replace(mask=value)

    def _counted(self, count: int, width: int) -> Lanes:
        return Lanes.counted(int(count) if self.check_range("a count of", count, 0, REGISTERS) else 0, width)

    def vector(
        self,
        compute: Callable[[Array, Any], object] | None,
        reads: Sequence[Operand],
        writes: Sequence[Operand],
        cost: str,
        element_bits: int,
        repeats: int,
        then: Sequence[Work] = (),
        **details: Any,
    ) -> None:
        """Emit one pass of the vector unit, and `then` any that the same call makes over its results."""
        walks = tuple(
            Walk(operand.tensor.address, *operand.strides, written)
            for written, operands in ((False, reads), (True, writes))
            for operand in operands
            if operand.strides
        )
        work = (Work(cost, element_bits, repeats, walks, self.sets_mask), *then)
        self.emit(Instruction(self.name, int(V), WORK, work=work, compute=compute, **details), reads, writes)

    def whole_ub(self) -> Buffer:
        """The buffer of a tensor that is given as a bare address."""
        return _whole_ub(self.chip.ub_bytes)

    def scratch_audit(self, nbytes: int) -> Audit:
        """For an instruction that overwrites the start of the library's scratch area."""
        name, start = self.name, self.chip.ub_bytes - self.chip.ub_scratch_bytes

        def audit(_: Array, unwritten: Array) -> list[Fault]:
            if unwritten[start : start + nbytes].all():
                return []
            message = (
                f"{name} overwrites UB bytes {start} to {start + nbytes}, which the library keeps for itself, but the "
                f"kernel has put data there; keep the buffers within the first {start} bytes"
            )
            return [Fault("ub-overflow", "warning", message)]

        return audit

    def sync(self, source: Pipe, target: Pipe) -> None:
        """Emit a set and a wait that the call makes inside itself, or a barrier if the pipes are the same."""
        self.steps += [barrier(source, inserted=True)] if source == target else internal_sync(source, target)

    def emit(self, instruction: Instruction, reads: Sequence[Operand] = (), writes: Sequence[Operand] = ()) -> None:
        """Emit an instruction, with the footprints of its UB operands, after checking their alignment and bounds."""
        if reads or writes:
            for operand in writes:
                self._check(operand, "writes")
            for operand in reads:
                self._check(operand, "reads")
            operands = (*writes, *reads)
            instruction.buffers = tuple(dict.fromkeys(operand.tensor.buffer for operand in operands))
            if all(0 <= operand.tensor.address <= operand.end <= REGISTERS for operand in operands):
                instruction.reads = tuple(footprint for operand in reads for footprint in operand.footprints)
                instruction.writes = tuple(footprint for operand in writes for footprint in operand.footprints)
                instruction.read_blocks = bitmap(instruction.reads, BLOCK_BYTES)
                instruction.write_blocks = bitmap(instruction.writes, BLOCK_BYTES)
            else:
                instruction.compute = instruction.exact = instruction.audit = None
        if self.faults:
            instruction.faults, self.faults = tuple(self.faults), []
        self.steps.append(instruction)

    def _check(self, operand: Operand, verb: str) -> None:
        if not operand.footprints:
            return
        address, end, buffer = operand.tensor.address, operand.end, operand.tensor.buffer
        if address % operand.alignment:
            self.fault(
                "misaligned",
                f"{verb} at UB address {address}, {address % operand.alignment} bytes into a {operand.alignment}-byte "
                f"block; make the tensor's offset a multiple of {operand.alignment} bytes",
            )
        where = f"{verb} UB bytes {address} to {end}"
        if address < 0 or end > self.chip.ub_bytes:
            self.fault("out-of-bounds", f"{where}, but UB has {self.chip.ub_bytes} bytes; use smaller tiles")
        elif address < buffer.address or end > buffer.end:
            # A stray read harms nothing unless its lanes are used, and then the other checks see it.
            self.fault(
                "out-of-bounds",
                f"{where}, outside its {buffer.nbytes}-byte buffer at {buffer.address} to {buffer.end}; "
                "enlarge the buffer or shorten the access",
                "error" if verb == "writes" else "warning",
                buffer,
            )
