"""C++ declarations made from the instruction table. Only those that a source names are made, so builds stay quick."""

import re
from collections.abc import Set
from enum import IntEnum
from typing import Any, get_args

from ascendsim.models.isa.signature import Parameter, camel_case
from ascendsim.models.isa.table import ROWS, Form
from ascendsim.models.isa.types import TYPES

_SPELLINGS = {
    r"Local<(\w+)>": r"const AscendC::LocalTensor<\1>&",
    r"Global<(\w+)>": r"const AscendC::GlobalTensor<\1>&",
    r"Out<(\w+)>": r"\1&",
    r"Bits": "const uint64_t*",
    r"List<(.+), \d+>": r"\1 const*",
}


def declarations(names: Set[str]) -> tuple[str, str]:
    """The types, and then the calls, that these identifiers need."""
    calls = "".join(
        _scoped(name, _function(name, form, number))
        for name in sorted(names & ROWS.keys())
        for number, form in enumerate(ROWS[name].forms)
    )
    needed = {*names, *re.findall(r"\w+", calls), "pipe_t"}
    for name in reversed(TYPES):  # a struct's fields are of types that come before it
        if name in needed and not issubclass(TYPES[name], IntEnum):
            needed.update(get_args(hint)[1] for hint in TYPES[name].__annotations__.values())
    types = "".join(
        _scoped(name, _enumeration(name, kind) if issubclass(kind, IntEnum) else _struct(name, kind))
        for name, kind in TYPES.items()
        if name in needed
    )
    return types, calls


def _scoped(name: str, text: str) -> str:
    """The compiler's own intrinsics, in lower case, are global."""
    return text if name[0].islower() else f"namespace AscendC {{ {text} }} "


def _enumeration(name: str, kind: type[IntEnum]) -> str:
    prefix, keyword = ("PIPE_", "enum") if name == "pipe_t" else ("", "enum class")
    members = ", ".join(f"{prefix}{member} = {value}" for member, value in kind.__members__.items())
    body = f'ascendsim::put_struct("{name}", int(value));'
    return f"{keyword} {name} {{ {members} }}; inline void put_argument({name} value) {{ {body} }} "


def _struct(name: str, kind: Any) -> str:
    fields, parameters, names = [], [], []
    for field, hint in kind.__annotations__.items():
        _, cpp_type, *aliases = get_args(hint)
        names.append(camel_case(field))
        members = " ".join(f"{cpp_type} {alias};" for alias in (names[-1], *aliases))
        fields.append(f"union {{ {members} }};" if aliases else members)
        parameters.append(f"{cpp_type} {names[-1]} = {cpp_type}({int(kind._field_defaults[field])})")
    template, full = (
        ("template <typename T> ", f"{name}<T>") if any(text[:2] == "T " for text in parameters) else ("", name)
    )
    initialisers = ", ".join(f"{field}({field})" for field in names)
    puts = "".join(f", value.{field}" for field in names)
    return (
        f"{template}struct {name} {{ {' '.join(fields)} constexpr {name}({', '.join(parameters)}) : {initialisers} {{}} }}; "
        f'{template}inline void put_argument(const {full}& value) {{ ascendsim::put_struct("{name}"{puts}); }} '
    )


def _function(name: str, form: Form, number: int) -> str:
    signature = form.signature
    deduced = {parameter.name for parameter in signature.template if not parameter.type}
    template = ", ".join(
        _declared("typename" if one.type in ("", "dtype") else one.type, one) for one in signature.template
    )
    parameters = ", ".join(_declared(_cpp_type(one, deduced, form), one) for one in signature.parameters)
    arguments = ", ".join([f'"{form.row.name}/{number}"', *map(_argument, signature.inputs)])
    outputs = [one for one in signature.parameters if one.is_output]
    if signature.returns == "void" and not outputs:
        body = f"ascendsim::record({arguments});" + (
            f" if ({form.flush_if}) ascendsim::settle();" if form.flush_if else ""
        )
    else:
        body = f"const auto* answer = ascendsim::ask({arguments});"
        body += "".join(f" {one.name} = ascendsim::from_word<{one.type[4:-1]}>(*answer++);" for one in outputs)
        body += f" return ascendsim::from_word<{signature.returns}>(*answer);" * (signature.returns != "void")
    # A template even when it has no parameters, so that a form which is not called costs no code.
    return f"template <{template or 'int = 0'}> {signature.returns} {name}({parameters}) {{ {body} }} "


def _declared(cpp_type: str, parameter: Parameter) -> str:
    return f"{cpp_type} {parameter.name}" + (f" = {parameter.default}" if parameter.default else "")


def _cpp_type(parameter: Parameter, deduced: Set[str], form: Form) -> str:
    for pattern, spelling in _SPELLINGS.items():
        if re.fullmatch(pattern, parameter.type):
            return re.sub(pattern, spelling, parameter.type)
    has_tensor = any(other.type.endswith(f"<{parameter.type}>") for other in form.signature.parameters)
    return f"ascendsim::Same<{parameter.type}>" if parameter.type in deduced and has_tensor else parameter.type


def _argument(parameter: Parameter) -> str:
    if parameter.type == "dtype":
        return f"ascendsim::dtype_name<{parameter.name}>()"
    if parameter.name == "scalar":
        return f"ascendsim::Scalar<{parameter.type}>{{scalar}}"
    if parameter.type == "Bits":
        return f"ascendsim::Items<uint64_t>{{{parameter.name}, 2}}"
    if items := re.fullmatch(r"List<(.+), (\d+)>", parameter.type):
        return f"ascendsim::Items<{items[1]}>{{{parameter.name}, {items[2]}}}"
    return parameter.name
