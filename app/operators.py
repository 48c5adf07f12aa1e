"""Launching an operator project from its folder, with the tiling that its own host code chooses."""

import copy
import inspect
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim import user_code
from ascendsim.models.chip import ChipSpec, load_chip
from ascendsim.models.dtypes import Array
from ascendsim.models.errors import InputError
from ascendsim.sim.ascendc.kernel import load
from ascendsim.sim.launch import Expected, Launch, Workspace
from ascendsim.sim.operator.binding import check_known
from ascendsim.sim.operator.host import TilingRefused, soc_of
from ascendsim.sim.operator.plan import Argument, Plan, arrays_of
from ascendsim.sim.operator.planner import open_operator
from ascendsim.sim.operator.project import is_operator
from ascendsim.sim.operator.specs import Reader

__all__ = ["OperatorLaunch", "TilingRefused", "is_operator", "operator_launch"]

_SHAPES = "output_shapes"
_SHAPE_WORDS = 9  # a kernel reports a shape as its rank and up to eight sizes


class OperatorLaunch(Launch):
    """An operator's kernel with its arguments. `plan` holds the tensors and what the host code decided."""

    def __init__(self, plan: Plan, expect: Mapping[str, Any], tolerance: float | None = None) -> None:
        self.plan = plan
        arguments: dict[str, Any] = dict(plan.inputs)
        for name, output in plan.outputs.items():
            arguments[f"{name}_ref" if name in plan.inputs else name] = output
        if plan.sized_by_kernel:
            arguments[_SHAPES] = np.zeros((len(plan.sized_by_kernel), _SHAPE_WORDS), np.uint64)
        for name, argument in (("workspace", Workspace(plan.user_workspace_bytes)), ("tiling", plan.tiling)):
            arguments[name + "_" * (name in arguments)] = argument
        build = plan.kernel
        kernel = load(build.path, build.entry, build.defines, build.include_dirs, prelude=build.prelude)
        super().__init__(
            kernel,
            *arguments.values(),
            block_dim=plan.block_dim,
            expect=_by_tensor(plan, expect),
            names=list(arguments),
            auto_sync=plan.auto_sync,
        )
        for name, expected in self.expect.items():
            # Counts and indices stay exact.
            if tolerance is not None and _is_inexact(arguments[name.partition("[")[0]]):
                self.expect[name] = replace(expected, rtol=tolerance, atol=tolerance)


def operator_launch(
    folder: str | os.PathLike[str],
    inputs: Mapping[str, Any] | None = None,
    outputs: Mapping[str, Any] | None = None,
    attrs: Mapping[str, Any] | None = None,
    *,
    expect: Mapping[str, Any] | None = None,
    reference: Callable[..., Any] | str | None = None,
    tolerance: float | None = None,
    tiling: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    hw: ChipSpec = "910b2",
    op: str | None = None,
    seed: int = 0,
    base: Path = Path(),
) -> OperatorLaunch:
    """Run the host code of the operator in `folder`, and return the launch that it asks for.

    A tensor is an array, a `.npy` file under `base`, or a spec such as "float16[8,{n}]:0..1"; `params` fills in the
    braces. Outputs that are left out are inferred. `tiling` overrides fields after the tiling function has run.
    `reference`, a function or "file.py:function", computes the expected outputs from the inputs and attributes.
    `tolerance` replaces the output dtype's default for both the relative and the absolute error.
    """
    if tolerance is not None and not 0 <= tolerance < float("inf"):
        raise InputError(f"the tolerance must be a number from 0 up, not {tolerance}")
    chip = load_chip(hw)
    reader = Reader(params or {}, base, seed)
    given = {name: reader.tensors(name, spec, True) for name, spec in (inputs or {}).items() if spec is not None}
    wanted = {name: reader.tensors(name, spec, False) for name, spec in (outputs or {}).items()}
    settings, overrides = ({name: reader.fill(v) for name, v in (values or {}).items()} for values in (attrs, tiling))
    expected = {name: _read_expected(reader, name, values) for name, values in (expect or {}).items()}
    if reader.unused:
        name = min(reader.unused)
        raise InputError(f"parameter '{name}' is not used; write {{{name}}} in a shape, attribute or tiling field")

    plan = open_operator(Path(folder), soc_of(chip), op).plan(chip, given, wanted, settings, overrides)
    if reference is not None:
        function = user_code.function(reference, base) if isinstance(reference, str) else reference
        expected = _by_output(plan, _call(function, plan, params or {})) | expected
    return OperatorLaunch(plan, expected, tolerance)


def _is_inexact(argument: Argument) -> bool:
    return all(array.dtype.kind not in "iub" for array in arrays_of(argument))


def _read_expected(reader: Reader, name: str, values: Any) -> Any:
    if not isinstance(values, str | os.PathLike):
        return values
    if re.search(r"\]\s*($|;|:[^;]*\.\.)", str(values)):
        raise InputError(f"{name}: '{values}' means random values, which cannot be expected")
    arrays = [spec.values for spec in reader.tensors(name, values, True)]
    return arrays if len(arrays) > 1 else arrays[0]


def _call(function: Callable[..., Any], plan: Plan, params: Mapping[str, Any]) -> Any:
    """A parameter gets the input, attribute or `params` value of its name, or else the next input left over."""
    # Copies, so that a reference that works in place cannot change what the kernel gets.
    inputs = copy.deepcopy(plan.inputs)
    named = {**params, **plan.attrs, **inputs}
    name = getattr(function, "__name__", "the reference")
    if isinstance(function, np.ufunc) or inspect.isbuiltin(function):
        parameters = [inspect.Parameter("inputs", inspect.Parameter.VAR_POSITIONAL)]
    else:
        parameters = list(inspect.signature(function).parameters.values())
    taken = {one.name for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}
    spare = [value for key, value in inputs.items() if key not in taken and value is not None]
    positional: list[Any] = []
    keywords: dict[str, Any] = {}
    for parameter in parameters:
        if parameter.kind is parameter.VAR_POSITIONAL:
            positional, spare = positional + spare, []
        elif parameter.kind is parameter.VAR_KEYWORD:
            unclaimed = {key: value for key, value in inputs.items() if any(value is one for one in spare)}
            keywords |= {key: value for key, value in (plan.attrs | unclaimed).items() if key not in taken}
        elif parameter.kind is parameter.KEYWORD_ONLY:
            keywords |= {parameter.name: named[parameter.name]} if parameter.name in named else {}
        elif parameter.name in named:
            positional.append(named[parameter.name])
        elif spare or parameter.default is not parameter.empty:
            positional.append(spare.pop(0) if spare else parameter.default)
        else:
            raise InputError(f"{name} takes '{parameter.name}', but {plan.op} has only {', '.join(named)}")
    return function(*positional, **keywords)


def _by_output(plan: Plan, result: Any) -> dict[str, Any]:
    """A reference returns one output, a tuple of them in the OpDef's order, or a dict. None leaves one unchecked."""
    if not isinstance(result, Mapping):
        names = [name for name, output in plan.outputs.items() if output is not None]
        is_one = not isinstance(result, tuple | list) or (len(names) == 1 and isinstance(plan.outputs[names[0]], list))
        values = [result] if is_one else result
        if len(values) != len(names):
            raise InputError(
                f"the reference returns {len(values)} of {plan.op}'s outputs, which are {', '.join(names)}"
            )
        result = dict(zip(names, values, strict=True))
    if all(values is None for values in result.values()):
        raise InputError("the reference returns nothing to compare with")
    return {name: values for name, values in result.items() if values is not None}


def _by_tensor(plan: Plan, expect: Mapping[str, Any]) -> dict[str, Any]:
    tensors = {name: argument for name, argument in (plan.inputs | plan.outputs).items() if argument is not None}
    check_known("tensor", expect, tensors, plan.op)
    found: dict[str, Any] = {}
    shapes = np.full((len(plan.sized_by_kernel), _SHAPE_WORDS), -1)
    for name, values in expect.items():
        buffers = arrays_of(tensors[name])
        if isinstance(tensors[name], list):
            items = values if isinstance(values, list | tuple) else [values]
            if len(items) != len(buffers):
                raise InputError(f"'{name}' is a list of {len(buffers)} tensors, but {len(items)} are expected")
            found |= {f"{name}[{at}]": item for at, item in enumerate(items)}
        elif name in plan.sized_by_kernel:
            expected = values if isinstance(values, Expected) else Expected(values)
            array = np.asarray(expected.values() if callable(expected.values) else expected.values)
            found[name] = replace(expected, values=_leading(array, buffers[0].size))
            shapes[plan.sized_by_kernel.index(name), 1 : 1 + array.ndim] = array.shape
            found[_SHAPES] = np.ma.MaskedArray(shapes, shapes < 0)
        else:
            found[name] = values
    return found


def _leading(array: Array, size: int) -> Array:
    """`array` at the start of a buffer, the rest of which may hold anything."""
    size = max(size, array.size)
    return np.ma.MaskedArray(np.resize(array, size), np.arange(size) >= array.size)
