"""Match the user's tensors and attributes to an OpDef, and work out the outputs that they left open."""

import contextlib
import itertools
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ascendsim.models.chip import Chip
from ascendsim.models.dtypes import Array
from ascendsim.models.errors import InputError, suggest
from ascendsim.sim.operator import codes, specs
from ascendsim.sim.operator.definition import Definition, Param
from ascendsim.sim.operator.host import Host, Node, Tensor, TilingRefused
from ascendsim.sim.operator.specs import Spec

Specs = Mapping[str, list[Spec]]

_UNWRITTEN = 0xFF  # a NaN in every float type, so that an output that the kernel skips cannot pass for right


def bind(host: Host, chip: Chip, inputs: Specs, outputs: Specs, attrs: Mapping[str, Any]) -> tuple[Node, int]:
    """The operator's node, with a buffer for every tensor, and the number of the OpDef's combination that it uses."""
    definition = host.definition
    _check_names(definition, inputs, outputs, attrs)
    wanted = _wanted_outputs(definition, inputs, outputs)
    values = _attrs(definition, attrs)
    formats = {
        name: spec.format for name, given in {**inputs, **outputs}.items() for spec in given if spec.format is not None
    }

    def node_with(output_dtypes: Mapping[str, int]) -> tuple[Node, int]:
        at = definition.combination(_dtypes(inputs), output_dtypes, formats)
        tensors = _tensors(definition.inputs, inputs, {}, at), _tensors(definition.outputs, wanted, output_dtypes, at)
        return Node(*tensors, values), at

    settled = _dtypes(wanted)
    node, combination = node_with(settled)
    for name, code in _likely_dtypes(host, chip, node, settled):
        with contextlib.suppress(InputError):  # only graph mode runs dtype inference, and many operators get it wrong
            node, combination = node_with(settled | {name: code})
            settled[name] = code
    shapes = _shapes(host, chip, node, wanted)
    buffers = {
        param.name: [
            replace(tensor, shape=shape, values=_buffer(param, tensor, shape, combination))
            for tensor, shape in zip(node.outputs[param.name], shapes[param.name], strict=False)
        ]
        for param in definition.outputs
    }
    return replace(node, outputs=buffers), combination


def check_known(kind: str, names: Iterable[str], known: Iterable[str], op: str) -> None:
    valid = list(known)
    for name in names:
        if name not in valid:
            raise InputError(f"{op} has no {kind} '{name}'; {suggest(name, valid)}")


def _check_names(definition: Definition, inputs: Specs, outputs: Specs, attrs: Mapping[str, Any]) -> None:
    for kind, given, params in (("input", inputs, definition.inputs), ("output", outputs, definition.outputs)):
        check_known(kind, given, (param.name for param in params), definition.op)
        for param in params:
            if param.name in given and not param.is_list and len(given[param.name]) != 1:
                raise InputError(f"{kind} '{param.name}' of {definition.op} is one tensor, not a list")
    check_known("attribute", attrs, (attr.name for attr in definition.attrs), definition.op)
    if missing := [param for param in definition.inputs if not param.optional and param.name not in inputs]:
        examples = (
            f"--input '{p.name}={codes.dtype_name(p.dtypes[0]) if p.dtypes else 'float32'}[8,256]'" for p in missing
        )
        raise InputError(f"{definition.op} needs more inputs, such as {' '.join(examples)}")


def _attrs(definition: Definition, given: Mapping[str, Any]) -> dict[str, Any]:
    attrs = {}
    for attr in definition.attrs:
        value = given.get(attr.name, attr.default)
        if value is None:
            raise InputError(f"{definition.op} needs --attr {attr.name}=VALUE, of type {attr.kind}")
        try:
            attrs[attr.name] = specs.attribute(attr.kind, value)
        except InputError as error:
            raise InputError(f"attribute {attr.name}: {error}") from None
    return attrs


def _wanted_outputs(definition: Definition, inputs: Specs, outputs: Specs) -> dict[str, list[Spec]]:
    wanted = {}
    lists = [inputs[param.name] for param in definition.inputs if param.is_list and param.name in inputs]
    for param in definition.outputs:
        if param.name in inputs:  # an output named after an input is that input, updated in place
            wanted[param.name] = inputs[param.name]
            for stated, actual in zip(outputs.get(param.name, []), inputs[param.name], strict=False):
                if (stated.dtype or actual.dtype) != actual.dtype or stated.shape not in (None, actual.shape):
                    raise InputError(f"output '{param.name}' is input '{param.name}', so it has its dtype and shape")
        elif param.name in outputs:
            wanted[param.name] = outputs[param.name]
        elif param.is_list and not lists:
            raise InputError(
                f"output '{param.name}' is a list; give its tensors, as in --output '{param.name}=[8];[8]'"
            )
        else:
            wanted[param.name] = [Spec()] * (len(lists[0]) if param.is_list else 1)
    return wanted


def _dtypes(given: Specs) -> dict[str, int]:
    return {name: codes.dtype_code(items[0].dtype) for name, items in given.items() if items and items[0].dtype}


def _tensors(params: list[Param], given: Specs, dtypes: Mapping[str, int], combination: int) -> dict[str, list[Tensor]]:
    def tensor(param: Param, spec: Spec) -> Tensor:
        usual = dtypes.get(param.name, (*param.dtypes_in(combination), 0)[0])
        layout = param.format_in(combination) if spec.format is None else spec.format
        return Tensor(codes.dtype_code(spec.dtype) if spec.dtype else usual, layout, spec.shape or (), spec.values)

    return {param.name: [tensor(param, spec) for spec in given.get(param.name, [])] for param in params}


def _likely_dtypes(host: Host, chip: Chip, node: Node, stated: Mapping[str, int]) -> list[tuple[str, int]]:
    """For each output without a dtype: what Follow says, what inference says, or else the first input's."""
    open_outputs = [param for param in host.definition.outputs if param.name not in stated]
    inferred = {}
    if open_outputs and host.infers_dtypes:
        names = [name for name, tensors in node.outputs.items() for _ in tensors]
        with contextlib.suppress(TilingRefused):  # the OpDef and the tiling function have the last word
            inferred = dict(zip(names, host.infer_dtypes(node, chip), strict=True))
    first = next((tensors for tensors in node.inputs.values() if tensors), [])
    likely = []
    for param in open_outputs:
        like = node.inputs.get(param.dtype_like) or first
        if param.name in inferred or like:
            likely.append((param.name, inferred[param.name] if param.name in inferred else like[0].dtype))
    return likely


def _shapes(host: Host, chip: Chip, node: Node, wanted: Specs) -> dict[str, list[tuple[int, ...]]]:
    """The shape of each output tensor. An optional output that gets none is left out."""
    outputs = host.definition.outputs
    inferred = {}
    if unshaped := [param for param in outputs if any(spec.shape is None for spec in wanted[param.name])]:
        try:
            inferred = host.infer_shapes(node, chip)
        except TilingRefused as error:
            if not all(param.optional for param in unshaped):
                raise TilingRefused(f"{error}\nShape inference is not run when --output gives every shape.") from None
    numbers = itertools.count()
    shapes: dict[str, list[tuple[int, ...]]] = {}
    for param in outputs:
        shapes[param.name] = []
        like = node.inputs.get(param.shape_like, [])
        for at, spec in enumerate(wanted[param.name]):
            shape = inferred.get(next(numbers), like[at].shape if at < len(like) else None)
            shape = shape if spec.shape is None else spec.shape
            if shape is not None and min(shape, default=0) >= 0:
                shapes[param.name].append(shape)
            elif not param.optional:
                cause = "infers no shape" if shape is None else f"infers only the shape {list(shape)}"
                hint = f"give it, as in --output '{param.name}=[8,256]'"
                raise InputError(f"{host.definition.op} {cause} for '{param.name}'; {hint}{host.left_out()}")
    return shapes


def _buffer(param: Param, tensor: Tensor, shape: tuple[int, ...], combination: int) -> Array:
    dtype = codes.numpy_dtype(tensor.dtype)
    specs.check_size(shape, dtype)
    buffer = np.empty(shape, dtype) if tensor.values is None else tensor.values
    if param.init_values:
        buffer[...] = np.array(param.init_values[combination % len(param.init_values)]).astype(dtype)
    elif tensor.values is None:
        buffer.reshape(-1).view(np.uint8).fill(_UNWRITTEN)
    return buffer
