"""Ask an operator's compiled host code for its definition, its output shapes and its tiling."""

import json
import os
import re
import signal
import struct
import subprocess
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascendsim.models.chip import Chip
from ascendsim.models.dtypes import Array, DType
from ascendsim.models.errors import InputError, suggest
from ascendsim.sim.ascendc import host_calls, symbols, toolchain
from ascendsim.sim.operator import codes, definition, layout
from ascendsim.sim.operator.build import build
from ascendsim.sim.operator.project import Project, squashed

TIME_LIMIT_S = 20
_INVALID_KEY = 2**64 - 1  # what GET_TPL_TILING_KEY gives for a value that is not declared
_MAX_UNDECLARED_BYTES = 1 << 16
_MAX_QUESTIONS = 2000
_CAUSES = {signal.SIGFPE: "divided by zero", signal.SIGSEGV: "made an invalid memory access"}

Replies = Mapping[str, list[list[Any]]]


class TilingRefused(InputError):
    """The operator's own host code turned down the shapes or attributes. The message is its own."""


@dataclass(frozen=True)
class Tensor:
    dtype: int
    format: int
    shape: tuple[int, ...] = ()
    values: Array | None = None

    def __str__(self) -> str:
        return f"{codes.dtype_name(self.dtype)}[{','.join(map(str, self.shape))}]"


@dataclass(frozen=True)
class Node:
    """One use of the operator. Each parameter has a list of tensors, which is empty for an absent one."""

    inputs: Mapping[str, list[Tensor]]
    outputs: Mapping[str, list[Tensor]]
    attrs: Mapping[str, Any]


@dataclass(frozen=True)
class Tiling:
    key: int
    block_dim: int
    workspace_bytes: tuple[int, ...]
    data: bytes
    record: DType | None  # the struct that the host filled, when it named one
    undeclared_reads: tuple[str, ...]  # inputs whose values it asked for without ValueDepend


def soc_of(chip: Chip) -> str:
    return "ascend910_93" if "910_93" in chip.name else "ascend910b"


class Host:
    def __init__(self, project: Project, soc: str, op: str | None = None) -> None:
        self._folder = project.folder
        self._program = build(project)
        self.files = self._program.files
        replies = self._ask("its OpDef", "define")
        definitions = definition.read(replies["call"], soc)
        self.definition = definitions[self._choose(list(definitions), op)]
        op = self.definition.op
        functions = {name: rest for name, *rest in replies["functions"]}
        self._tiled = [name for name, (tiles, *_) in functions.items() if tiles]
        _, self._infers_shapes, self.infers_dtypes, places = functions.get(op, [0, 0, 0, []])
        self._value_inputs = {
            p.name for at, p in enumerate(self.definition.inputs) if p.host_reads_values or at in places
        }
        self._classes = {owner: (name, nbytes) for owner, name, nbytes in replies["class"]}

    def _choose(self, ops: list[str], op: str | None) -> str:
        if not ops:
            raise InputError(f"{self._folder / 'op_host'}: no OpDef is registered with OP_ADD")
        matches = [name for name in ops if squashed(name) == squashed(op or self._folder.name)]
        if not matches and op:
            raise InputError(f"{self._folder}: no operator '{op}'; {suggest(op, ops)}")
        if not matches and len(ops) > 1:
            raise InputError(f"{self._folder}: holds several operators; name one of {', '.join(ops)} with --op")
        return (matches or ops)[0]

    def infer_dtypes(self, node: Node, chip: Chip) -> list[int]:
        return [dtype for dtype, *_ in self._request("dtype inference", "dtypes", node, chip)["output"]]

    def infer_shapes(self, node: Node, chip: Chip) -> dict[int, tuple[int, ...]]:
        """By the number of the output tensor. Some operators' inference leaves outputs alone."""
        if not self._infers_shapes:
            return {}
        replies = self._request("shape inference", "shapes", node, chip)
        return {at: tuple(shape) for at, (_, known, shape) in enumerate(replies["output"]) if known}

    def tile(self, node: Node, chip: Chip) -> Tiling:
        if (op := self.definition.op) not in self._tiled:
            others = f", only for {', '.join(self._tiled)}" if self._tiled else " on this chip"
            raise InputError(f"{self._folder}: no tiling function is registered for {op}{others}{self.left_out()}")
        replies = self._request("tiling function", "tile", node, chip)
        key, block_dim, workspaces, data = replies["tiling"][0]
        reads = {name for (name,) in replies["values"]} - self._value_inputs
        tiling = Tiling(key, block_dim, tuple(workspaces), bytes(data), None, tuple(sorted(reads)))
        if not replies["struct"]:
            return tiling
        signature, nbytes = max(replies["struct"], key=lambda reply: reply[1])
        return replace(
            tiling,
            record=self.record_type(re.split(r"\b(?:T|Self) = ", signature)[1].split(";")[0].rstrip("]"), nbytes),
        )

    def record_type(self, name: str, nbytes: int | None = None) -> DType | None:
        return layout.record_type(self._program.path, name, nbytes)

    def registered_records(self, key: int) -> tuple[str | None, list[DType]]:
        """The name of the REGISTER_TILING_DATA_CLASS struct that goes with a tiling key, and all such structs."""
        op = self.definition.op
        chosen = self._classes.get(f"{op}_{key}") or self._classes.get(op)
        records = (
            self.record_type(*entry) for entry in dict.fromkeys([*filter(None, [chosen]), *self._classes.values()])
        )
        return chosen[0] if chosen else None, [record for record in records if record is not None]

    def left_out(self) -> str:
        """The end of a message about something missing, which may be in a file that did not compile."""
        return "".join(f"\n{path.name} did not compile: {error}" for path, error in self._program.left_out.items())

    def _request(self, subject: str, request: str, node: Node, chip: Chip) -> Replies:
        items: list[Any] = [self.definition.op, _figures(chip)]
        for side in (node.inputs, node.outputs):
            items.append([[self._tensor(name, tensor) for tensor in tensors] for name, tensors in side.items()])
        items.append([_attr_bytes(attr.kind, node.attrs[attr.name]) for attr in self.definition.attrs])
        subject = f"{self.definition.op}'s {subject}"
        replies = self._ask(subject, request, *items)
        if replies["status"] != [[0]] or any(key == _INVALID_KEY for key, *_ in replies["tiling"]):
            said = [_complaint(*reply) for reply in replies["error"]] or [line for (line,) in replies["printed"]]
            said = said or [_complaint(*reply) for reply in replies["failed"]] or ["it logs no reason"]
            asked = _listed(node.inputs) + (f" -> {_listed(node.outputs)}" if request == "tile" else "")
            raise TilingRefused("\n  ".join([f"{subject} refuses {asked}:", *list(dict.fromkeys(said))[:8]]))
        return replies

    def _tensor(self, name: str, tensor: Tensor) -> tuple[Any, ...]:
        values = tensor.values
        shown = values is not None and (name in self._value_inputs or values.nbytes <= _MAX_UNDECLARED_BYTES)
        return (
            name,
            tensor.dtype,
            tensor.format,
            list(tensor.shape),
            values.tobytes() if values is not None and shown else b"",
        )

    def _ask(self, subject: str, *request: Any) -> Replies:
        answers: list[list[int]] = []
        while questions := (replies := self._run(subject, *request, *answers))["question"]:
            if len(answers) == _MAX_QUESTIONS:
                raise InputError(f"{self._folder}: {subject} asks for over {_MAX_QUESTIONS} temporary sizes or tilings")
            answers.append(host_calls.answer(*questions[0][0]))
        return replies

    def _run(self, subject: str, *request: Any) -> Replies:
        try:
            done = subprocess.run(
                [self._program.path], input=_pack(request), capture_output=True, timeout=TIME_LIMIT_S, check=False
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"{self._folder}: {subject} did not finish in {TIME_LIMIT_S} s") from None
        replies: dict[str, list[list[Any]]] = defaultdict(list)
        for line in done.stdout.split(b"\n")[:-1]:
            kind, *values = json.loads(line.decode(errors="replace"), strict=False)
            replies["error" if kind == "invalid" else kind].append(values)
        replies["printed"] = [[line] for line in done.stderr.decode(errors="replace").splitlines()[-4:] if line.strip()]
        if done.returncode:
            cause = _CAUSES.get(-done.returncode, f"stopped with status {done.returncode}")  # type: ignore[call-overload]
            stacks = symbols.resolve(self._program.path, [tuple(addresses) for (addresses,) in replies["crash"]])
            place = next((location for stack in stacks for location in stack), None)
            said = "".join(f"\n  {line}" for (line,) in replies["printed"])
            raise InputError(f"{place or self._folder}: {subject} {cause}{said}{'' if place else self.left_out()}")
        return replies


def _figures(chip: Chip) -> tuple[Any, ...]:
    """The chip as main.cpp reads it. The texts answer GetPlatformRes."""
    memories = [chip.l0a_bytes, chip.l0b_bytes, chip.l0c_bytes, chip.l1_bytes, chip.l2.size_mib << 20, chip.ub_bytes]
    texts = {
        "Short_SoC_version": soc_of(chip).capitalize().replace("b", "B"),
        "NpuArch": 2201,
        "ai_core_cnt": chip.cube_cores,
        "cube_core_cnt": chip.cube_cores,
        "vector_core_cnt": chip.vector_cores,
        "ub_size": chip.ub_bytes,
        "l2_line_bytes": chip.l2.line_bytes,
    }
    counts = chip.vector_cores, chip.cube_cores, chip.system_workspace_bytes, chip.ub_bytes - chip.ub_host_bytes
    return *counts, memories, [(key, str(value)) for key, value in texts.items()]


def _listed(side: Mapping[str, list[Tensor]]) -> str:
    return " ".join(f"{name}={';'.join(map(str, tensors))}" for name, tensors in side.items() if tensors)


def _complaint(file: str, line: int, text: str, *details: Any) -> str:
    """One logged error. With details, `text` is a macro's name, such as OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON."""
    if details:
        what = re.sub(r"^OP_LOGE_(FOR|WITH)_|_WITH_REASON$", "", text).replace("_", " ").lower()
        name, *rest = map(str, details)
        if len(rest) == 2 and not text.endswith("REASON"):
            rest[1] = f"expected {rest[1]}"
        text = f"{what} of {name}: {'; '.join(rest)}".rstrip(": ")
    return text if toolchain.is_ours(file) else f"{file}:{line}: {text.strip()}"


def _pack(item: Any) -> bytes:
    """Numbers are 64 bits wide. Texts and lists are led by their length, and tuples are not."""
    if isinstance(item, str):
        return _pack(item.encode())
    if isinstance(item, bytes):
        return _pack(len(item)) + item
    if isinstance(item, list | tuple):
        return (_pack(len(item)) if isinstance(item, list) else b"") + b"".join(map(_pack, item))
    return struct.pack("q", item)


def _attr_bytes(kind: str, value: Any) -> bytes:
    """An attribute as gert.h reads it."""
    if kind == "String":
        return os.fsencode(value)
    if kind == "ListListInt":
        rows = [_attr_bytes("ListInt", row) for row in value]
        offsets = np.cumsum([8 + 8 * len(rows), *map(len, rows)])[:-1]
        return _pack(offsets.tolist()) + b"".join(rows)
    element = {"Bool": "?", "Int": "i8", "Float": "f4"}[kind.removeprefix("List")]
    return (_pack(len(value)) if kind.startswith("List") else b"") + np.array(value, element).tobytes()
