"""An operator's OpDef, rebuilt from the calls that its constructor made."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ascendsim.models.errors import InputError
from ascendsim.sim.operator import codes

Calls = list[list[Any]]

_OPTIONAL, _DYNAMIC = 1, 3
_FOLLOW_ALL, _FOLLOW_DTYPE, _FOLLOW_FORMAT, _FOLLOW_SHAPE = range(4)
_ATTR_KINDS = ("Bool", "Int", "Float", "String", "ListBool", "ListInt", "ListFloat", "ListListInt")


@dataclass(frozen=True)
class Param:
    """An input or an output. Its dtypes and formats have one entry for each combination that the operator supports."""

    name: str
    optional: bool = False
    is_list: bool = False
    dtypes: tuple[int, ...] = ()
    any_dtype: bool = False  # each of its dtypes goes with every combination
    formats: tuple[int, ...] = ()
    init_values: tuple[float, ...] = ()
    dtype_like: str = ""
    shape_like: str = ""
    host_reads_values: bool = False
    shape_from_kernel: bool = False

    def dtypes_in(self, combination: int) -> tuple[int, ...]:
        return self.dtypes if self.any_dtype or len(self.dtypes) == 1 else self.dtypes[combination : combination + 1]

    def format_in(self, combination: int) -> int:
        return self.formats[combination % len(self.formats)] if self.formats else codes.ND


@dataclass(frozen=True)
class Attr:
    name: str
    kind: str
    default: Any = None


@dataclass(frozen=True)
class Definition:
    op: str
    inputs: list[Param]
    outputs: list[Param]
    attrs: list[Attr]
    socs: list[str]
    settings: dict[str, str] = field(default_factory=dict)  # ExtendCfgInfo, such as opFile.value

    def combination(self, inputs: Mapping[str, int], outputs: Mapping[str, int], formats: Mapping[str, int]) -> int:
        """The supported combination that has these dtypes and is nearest to these formats, where ND is the default."""
        params = self.inputs + self.outputs
        given = [(p, inputs[p.name]) for p in self.inputs if p.name in inputs]
        given += [(p, outputs[p.name]) for p in self.outputs if p.name in outputs]
        count = max((len(p.dtypes) for p in params if not p.any_dtype), default=1) or 1
        fitting = [at for at in range(count) if all(not p.dtypes or code in p.dtypes_in(at) for p, code in given)]
        if not fitting:
            rows = (
                ", ".join("|".join(map(codes.dtype_name, p.dtypes_in(at))) for p, _ in given) for at in range(count)
            )
            asked = ", ".join(f"{p.name}={codes.dtype_name(code)}" for p, code in given)
            raise InputError(f"{self.op} does not support {asked}; its OpDef has ({'), ('.join(dict.fromkeys(rows))})")
        return min(
            fitting,
            key=lambda at: (
                sum(p.format_in(at) != formats[p.name] for p in params if p.name in formats),
                sum(p.format_in(at) != codes.ND for p in params),
            ),
        )


def read(records: Iterable[list[Any]], soc: str) -> dict[str, Definition]:
    """The operators that `records` define, as configured for `soc`. A record is an object's number and a call."""
    parts: dict[int, Calls] = defaultdict(list)
    ops: dict[int, str] = {}
    configs: dict[str, dict[str, Calls]] = defaultdict(dict)
    for part, call, *values in records:
        if call == "OpDef":
            ops[part] = values[0]
        elif call == "Copy":
            parts[part] = list(parts[values[0]])
        elif call == "AddConfig":  # a configuration is often changed and added again for the next chip
            configs[ops[part]][values[0].lower()] = list(parts[values[1]])
        else:
            parts[part].append([call, *values])
    definitions = {}
    for part, op in ops.items():
        if parts[part]:  # one that only adds a chip's configuration has no calls of its own
            config = configs[op].get(soc, configs[op].get("ascend910b", []))
            calls = parts[part] + config
            inputs = _params(_children(calls, "Input", parts), [])
            outputs = _params(_children(calls, "Output", parts), inputs)
            attrs = [_attr(*child) for child in _children(calls, "Attr", parts).items()]
            settings = {values[0]: values[1] for call, *values in config if call == "ExtendCfgInfo"}
            definitions[op] = Definition(op, inputs, outputs, attrs, list(configs[op]), settings)
    return definitions


def _children(calls: Calls, kind: str, parts: Mapping[int, Calls]) -> dict[str, Calls]:
    """A name that comes again adds to the first one, as a chip's configuration does."""
    children: dict[str, Calls] = defaultdict(list)
    for call, *values in calls:
        if call == kind:
            children[values[0]] += parts[values[1]]
    return children


def _params(children: Mapping[str, Calls], inputs: list[Param]) -> list[Param]:
    params: list[Param] = []
    for name, calls in children.items():
        param = Param(name)
        for call, *values in calls:
            param = _apply(param, call, values, {earlier.name: earlier for earlier in inputs or params})
        params.append(param)
    return params


def _apply(param: Param, call: str, values: list[Any], inputs: Mapping[str, Param]) -> Param:
    match call, values:
        case "ParamType", [option]:
            return replace(param, optional=option == _OPTIONAL, is_list=option == _DYNAMIC)
        case "DataType" | "DataTypeList", [dtypes]:
            return replace(param, dtypes=tuple(dtypes), any_dtype=call == "DataTypeList")
        case "Format", [formats]:
            return replace(param, formats=tuple(formats))
        case "FormatList", [formats]:
            return replace(param, formats=(codes.ND,) if codes.ND in formats else tuple(formats[:1]))
        case "InitValue", [value]:
            return replace(param, init_values=tuple(value) if isinstance(value, list) else (value,))
        case "ValueDepend", _:
            return replace(param, host_reads_values=True)
        case "OutputShapeDependOnCompute", _:
            return replace(param, shape_from_kernel=True)
        case "Follow", [name, what] if name in inputs:
            leader = inputs[name]
            if what in (_FOLLOW_ALL, _FOLLOW_DTYPE):
                param = replace(param, dtypes=leader.dtypes, any_dtype=leader.any_dtype, dtype_like=name)
            if what in (_FOLLOW_ALL, _FOLLOW_FORMAT):
                param = replace(param, formats=leader.formats)
            if what in (_FOLLOW_ALL, _FOLLOW_SHAPE):
                param = replace(param, shape_like=name)
    return param


def _attr(name: str, calls: Calls) -> Attr:
    typed = [Attr(name, *call) for call in calls if call[0] in _ATTR_KINDS]
    if not typed:
        raise InputError(f"the OpDef gives attribute '{name}' no type")
    return typed[-1]
