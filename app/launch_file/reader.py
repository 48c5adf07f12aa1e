"""From a launch file and its parameters to a `Launch`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim.launch_file import structs, tensors
from ascendsim.launch_file.schema import FORMAT_VERSION, FORMS, Alias, Expectation, LaunchFile, Scratch, Struct, Tensor
from ascendsim.launch_file.scope import Scope, at
from ascendsim.models import documents
from ascendsim.models.chip import ChipSpec, load_chip
from ascendsim.models.documents import Text
from ascendsim.models.dtypes import Array, as_dtype
from ascendsim.models.errors import InputError, suggest
from ascendsim.sim.ascendc.kernel import Kernel, Parameter, load
from ascendsim.sim.deferred import Deferred
from ascendsim.sim.launch import Expected, Launch, Workspace, checked_block_dim
from ascendsim.sim.operator import specs


def read_launch(
    path: str | os.PathLike[str],
    params: Mapping[str, Any] | None = None,
    hw: ChipSpec = "910b2",
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[Path] = (),
    block_dim: int | None = None,
) -> Launch:
    """The launch that a file describes. `defines`, `include_dirs` and `block_dim` go before the file's own."""
    path = Path(path)
    spec = _read(path)
    scope = Scope(path, spec.parameters, params or {}, load_chip(hw))
    if block_dim is None and spec.block_dim is not None:
        with at(spec.block_dim, "block_dim"):
            block_dim = checked_block_dim(scope.whole(spec.block_dim))
    block_dim = checked_block_dim(1 if block_dim is None else block_dim)
    scope.names.setdefault("block_dim", block_dim)
    kernel = _load_kernel(spec, scope, defines or {}, include_dirs)
    arguments = _Arguments(kernel, scope, spec.seed)
    values = arguments.read(spec.arguments, str(path))
    return Launch(
        kernel,
        *values,
        block_dim=block_dim,
        expect=arguments.expect,
        auto_sync=spec.auto_sync,
        deferred=arguments.deferred,
    )


def parameter_defaults(path: Path, hw: ChipSpec) -> dict[str, Any]:
    given = _read(path).parameters
    return {name: value for name, value in Scope(path, given, {}, load_chip(hw)).names.items() if name in given}


def _read(path: Path) -> LaunchFile:
    data = documents.read_versioned(path, FORMAT_VERSION)
    if "cases" in data:
        raise InputError(f"{path} is a suite, not a launch file; run it with 'ascendsim bench'")
    return documents.build(LaunchFile, data, str(path))


def _load_kernel(spec: LaunchFile, scope: Scope, defines: Mapping[str, object], include_dirs: Iterable[Path]) -> Kernel:
    def text(key: str, value: Text) -> str:
        with at(value, key):
            return scope.text(value)

    source = scope.folder / text("source", spec.source)
    if not source.is_file():
        raise InputError(f"{spec.source.place}: 'source': there is no file {source}")
    folders = [scope.folder / text("include_dirs", folder) for folder in spec.include_dirs]
    for given, folder in zip(spec.include_dirs, folders, strict=True):
        if not folder.is_dir():
            raise InputError(f"{given.place}: 'include_dirs': there is no folder {folder}")
    own_defines = {name: text(f"defines.{name}", value) or "1" for name, value in spec.defines.items()}
    entry = None if spec.entry is None else text("entry", spec.entry)
    return load(source, entry, {**own_defines, **defines}, [*include_dirs, *folders])


class _Arguments:
    def __init__(self, kernel: Kernel, scope: Scope, seed: int) -> None:
        self._kernel, self._scope, self._seed = kernel, scope, seed
        self._values: dict[str, Any] = {}
        self._known = dict(scope.names)  # what an expectation's function may ask for
        self.expect: dict[str, Expected] = {}
        self.deferred = Deferred()

    def read(self, given: Mapping[str, object], file: str) -> list[Any]:
        """The values in the entry's order. The file may name them in any."""
        parameters = {parameter.name: parameter for parameter in self._kernel.parameters}
        signature = f"{self._kernel.name}({', '.join(parameters)})"
        for name, data in given.items():
            name, key, place = str(name), f"arguments.{name}", getattr(name, "place", file)
            if name not in parameters:
                raise InputError(f"{place}: {signature} has no argument '{name}'; {suggest(name, parameters)}")
            form = _form(data, place, key)
            with at(place, key):
                self._values[name] = self._value(parameters[name], form, key)
            value = self._values[name]
            self._known[name] = value.item() if isinstance(value, np.number | np.bool_) else value
        if missing := [name for name in parameters if name not in given]:
            raise InputError(f"{file}: 'arguments' lacks {', '.join(missing)}, which {signature} takes")
        return [self._values[name] for name in parameters]

    def _value(self, parameter: Parameter, form: Any, key: str) -> Any:
        is_pointer, name = parameter.kind == "pointer", parameter.name
        match form:
            case Struct() if parameter.kind in ("pointer", "struct"):
                return self._struct(parameter, form, key)
            case Text() if parameter.kind not in ("pointer", "struct"):
                return specs.convert([self._scope.number(form)], as_dtype(parameter.kind))[0]
            case None if is_pointer:
                return None
            case Tensor() if is_pointer:
                return self._tensor(name, form, key)
            case list() if is_pointer:
                return [self._tensor(f"{name}[{at}]", item, f"{key}[{at}]") for at, item in enumerate(form)]
            case Scratch() if is_pointer:
                nbytes = self._scope.whole(form.workspace)
                specs.check_size((nbytes,), np.dtype(np.uint8))
                return Workspace(nbytes)
            case Alias() if is_pointer:
                earlier = {one: value for one, value in self._values.items() if isinstance(value, np.ndarray)}
                if form.same_as not in earlier:
                    raise InputError(f"no earlier tensor is called '{form.same_as}'; {suggest(form.same_as, earlier)}")
                return self._expecting(name, earlier[form.same_as], form.expect, key)
        wanted = {"pointer": "a tensor, a struct's fields, a workspace or null", "struct": "a struct's fields"}
        raise InputError(f"its type is {parameter.cpp_type}, so it takes {wanted.get(parameter.kind, 'a number')}")

    def _tensor(self, name: str, spec: Tensor, key: str) -> Array:
        return self._expecting(
            name, tensors.make_tensor(spec, key, self._scope, self._seed, self.deferred), spec.expect, key
        )

    def _expecting(self, name: str, array: Array, spec: Expectation | None, key: str) -> Array:
        if spec is not None:
            self.expect[name] = tensors.expectation(spec, key, array, self._scope, self._known)
        return array

    def _struct(self, parameter: Parameter, spec: Struct, key: str) -> Any:
        name = structs.struct_name(self._kernel, parameter)
        if spec.struct is not None:
            name = spec.struct if ";" in spec.struct else self._scope.text(spec.struct)  # a definition has braces
        if name is None:
            raise InputError("the source registers no tiling struct, so name one with 'struct'")
        record = structs.blank_struct(self._kernel, name)
        structs.fill_struct(record, spec.fields, f"{key}.fields", self._scope)
        for field, view in structs.leaves(record):
            self._known.setdefault(field, view if view.ndim else view.item())
        return record if parameter.kind == "pointer" else record[()]


def _form(data: object, place: str, key: str) -> Any:
    if isinstance(data, list):
        return documents.build(list[Tensor], data, place, key)
    if isinstance(data, dict):
        return documents.build(next((FORMS[name] for name in data if name in FORMS), Tensor), data, place, key)
    if data == "":
        raise InputError(f"{place}: '{key}' has no value; write null for a null pointer")
    return None if documents.plain(data) is None else data
