"""An operator project, built once and then asked for a plan for each set of inputs."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim.models.chip import Chip
from ascendsim.models.dtypes import Array, DType
from ascendsim.models.errors import InputError
from ascendsim.sim.ascendc import toolchain
from ascendsim.sim.ascendc.source import HEADERS
from ascendsim.sim.operator import binding, codes, keys, layout, plan
from ascendsim.sim.operator.definition import Param
from ascendsim.sim.operator.headers import INCLUDE, Includes, stage
from ascendsim.sim.operator.host import Host, Node, Tensor, Tiling
from ascendsim.sim.operator.plan import Argument, KernelBuild, Plan
from ascendsim.sim.operator.project import Project, squashed

_STAND_INS = {r"op_kernel/(math|platform)_util\.h": INCLUDE / "arithmetic.h"}
_ENTRY = re.compile(r"(?P<template>\btemplate\s*<[^;{}]*?)?\b__global__\b[^;{}]*?\bvoid\s[^;{}(]*?(?P<name>\w+)\s*\(")


class Operator:
    def __init__(self, folder: Path, soc: str, op: str | None = None) -> None:
        project = Project(folder)
        self._host = Host(project, soc, op)
        self.definition = definition = self._host.definition
        self._settings = project.kernel_settings(definition.op, soc)
        names = [self._settings.source, definition.settings.get("opFile.value", ""), definition.op, project.folder.name]
        self._source = project.kernel_source(names)
        self._includes = Includes(project, [self._source], _STAND_INS)
        self._codes = toolchain.include(stage({"codes.h": codes.kernel_header()}) / "codes.h")
        self._files = [*self._host.files, *self._includes.code, *project.build_files()]
        self._stamps = _stamps(self._files)
        self._notes = []
        if definition.socs and not {soc, "ascend910b"} & set(definition.socs):
            self._notes.append(f"the OpDef is configured for {', '.join(definition.socs)}, not for {soc}")

    def is_current(self) -> bool:
        return self._stamps == _stamps(self._files)

    def plan(
        self,
        chip: Chip,
        inputs: binding.Specs,
        outputs: binding.Specs,
        attrs: Mapping[str, Any],
        overrides: Mapping[str, Any],
    ) -> Plan:
        definition = self.definition
        node, combination = binding.bind(self._host, chip, inputs, outputs, attrs)
        tiling = self._host.tile(node, chip)
        if not tiling.block_dim:
            raise InputError(f"{definition.op}'s tiling function sets no blocks to launch")
        defines = (
            self._settings.defines | self._tensor_macros(node, combination) | {"TILING_KEY_VAR": f"{tiling.key}UL"}
        )
        text = _scan(self, tuple(defines.items()))
        try:
            variant = keys.variant(text, tiling.key)
        except InputError as error:
            raise InputError(f"{self._source}: {error}") from None

        registered, records = self._host.registered_records(tiling.key)
        prelude = toolchain.include(INCLUDE / "kernel.h") + layout.declarations(records, _declared(text, records))
        default = re.search(r"\bREGISTER_TILING_DEFAULT\s*\(([^()]+)\)", text)
        struct = variant.struct or (default[1].strip() if default else registered)
        if variant.struct:
            prelude += "#undef REGISTER_TILING_DEFAULT\n#define REGISTER_TILING_DEFAULT(...)\n"
        if struct and (variant.struct or not default):
            defines["ASCENDSIM_TILING_STRUCT"] = struct
        data, fields = _tiling_data(tiling, tiling.record or (self._host.record_type(struct) if struct else None))
        plan.override(fields, overrides)

        notes = [f"tiling reads the values of '{name}', which needs ValueDepend" for name in tiling.undeclared_reads]
        asked, reserved = sum(tiling.workspace_bytes), chip.system_workspace_bytes
        # The vendor's guide asks for the system's part only where Matmul is used, yet its build always skips over it.
        if 0 < asked < reserved:
            notes.append("the workspace has no room for the system's part; add GetLibApiWorkSpaceSize() to be safe")
        return Plan(
            op=definition.op,
            inputs={param.name: _argument(param, node.inputs) for param in definition.inputs},
            outputs={param.name: _argument(param, node.outputs) for param in definition.outputs},
            attrs=dict(node.attrs),
            sized_by_kernel=[param.name for param in definition.outputs if param.shape_from_kernel],
            tiling=data,
            fields=fields,
            overridden=list(overrides),
            key=tiling.key,
            template_arguments=variant.arguments,
            block_dim=tiling.block_dim,
            workspace_bytes=asked,
            user_workspace_bytes=asked if asked < reserved else asked - reserved,
            auto_sync=self._settings.auto_sync,
            kernel=KernelBuild(self._source, self._entry(text, variant), defines, [self._includes.folder], prelude),
            notes=[*self._notes, *notes],
        )

    def _tensor_macros(self, node: Node, combination: int) -> dict[str, object]:
        macros: dict[str, object] = {}
        for params, tensors in ((self.definition.inputs, node.inputs), (self.definition.outputs, node.outputs)):
            for param in params:
                name = param.name.upper()
                dtypes = [tensor.dtype for tensor in tensors[param.name]] or param.dtypes_in(combination) or [0]
                name += "_REF" * (f"DTYPE_{name}" in macros)
                macros |= codes.tensor_macros(name, dtypes[0], param.format_in(combination))
        return macros

    def _entry(self, text: str, variant: keys.Variant) -> str | None:
        # Some kernels have a plain entry of the same name as well, for when no arguments are declared.
        entries = dict(sorted((found["name"], bool(found["template"])) for found in _ENTRY.finditer(text)))
        wanted = squashed(self.definition.settings.get("opInterface.value", self.definition.op))
        names = [name for name in entries if squashed(name) == wanted] or list(entries)
        if len(names) != 1:
            return None  # `load` says what is wrong
        arguments = ", ".join(variant.arguments.values())
        return f"{names[0]}<{arguments}>" if entries[names[0]] and arguments else names[0]

    def scan(self, defines: Mapping[str, object]) -> str:
        """The kernel preprocessed without the Ascend C headers, so that the calls of their macros can be read."""
        unit = toolchain.include(HEADERS / "ascendsim/keywords.h") + self._codes + toolchain.include(self._source)
        return toolchain.preprocess(unit, defines, [self._includes.folder])


_OPEN: dict[tuple[Path, str, str | None], Operator] = {}


def open_operator(folder: Path, soc: str, op: str | None = None) -> Operator:
    """The operator in `folder`. It is built again only after one of its files has changed."""
    key = (folder.resolve(), soc, op)
    if key not in _OPEN or not _OPEN[key].is_current():
        _OPEN[key] = Operator(folder, soc, op)
    return _OPEN[key]


@functools.lru_cache(maxsize=8)
def _scan(operator: Operator, defines: tuple[tuple[str, object], ...]) -> str:
    return operator.scan(dict(defines))


def _stamps(files: list[Path]) -> list[int]:
    # A folder's time changes when a file is added to it.
    return [path.stat().st_mtime_ns if path.exists() else 0 for file in files for path in (file, file.parent)]


def _declared(text: str, records: list[DType]) -> set[str]:
    """The structs that the kernel has definitions of already."""
    return set(re.findall(r"\b(?:struct|class)\s+(\w+)\s*\{", text)) if records else set()


def _tiling_data(tiling: Tiling, record: DType | None) -> tuple[Array, dict[str, Array]]:
    data = np.zeros(max(len(tiling.data), record.itemsize if record else 0), np.uint8)
    data[: len(tiling.data)] = np.frombuffer(tiling.data, np.uint8)
    return data, dict(plan.fields_of(np.ndarray((), record, data))) if record else {}


def _argument(param: Param, tensors: Mapping[str, list[Tensor]]) -> Argument:
    arrays = [tensor.values for tensor in tensors[param.name] if tensor.values is not None]
    return arrays if param.is_list else arrays[0] if arrays else None
