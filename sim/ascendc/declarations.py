"""C++ declarations made from the instruction table. Only those that a source names are made, so builds stay quick."""

import functools
import re
from collections.abc import Set
from enum import IntEnum
from pathlib import Path
from typing import Any, get_args

from ascendsim.models.isa.signature import Parameter, camel_case
from ascendsim.models.isa.table import ROWS, Form
from ascendsim.models.isa.types import SPARE_FIELDS, TYPES, VERBATIM
from ascendsim.models.isa.unmodelled import UNMODELLED

_SPELLINGS = {
    r"Local<(\w+)>": r"const AscendC::LocalTensor<\1>&",
    r"Global<(\w+)>": r"const AscendC::GlobalTensor<\1>&",
    r"(?:Ub|Gm)<(\w+)>": r"const \1*",
    r"Out<(\w+)>": r"\1&",
    r"Bits": "const uint64_t*",
    r"List<Local<(\w+)>, \w+>": r"const AscendC::LocalTensor<\1>*",
    r"List<(\w+), \w+>": r"const \1*",
}
# Hand-written C++ that few sources need. Each file starts with the names that call for it, and can use no macros.
_ON_DEMAND = Path(__file__).parent / "include" / "ascendsim" / "on_demand"
_ANY_TEMPLATE = ("typename...", "auto, auto...", "typename, auto, auto...", "typename, typename, auto, auto...")
# So that four values in braces can only be a DataCopyParams.
_ALL_FIELDS_OR_NONE = ("DataCopyExtParams", "Nd2NzParams", "Nz2NdParamsFull")
_WORD = re.compile(r"[A-Za-z_]\w*")


def declarations(names: Set[str]) -> tuple[str, str]:
    """The types, and then the calls, that these identifiers need."""
    extras = "".join(text for triggers, text in _on_demand() if not triggers.isdisjoint(names))
    names = {*names, *_WORD.findall(re.sub("//.*", "", extras))}
    calls = "".join(
        _scoped(name, _function(name, form, number))
        for name in sorted(names & ROWS.keys())
        for number, form in enumerate(ROWS[name].forms)
    )
    calls += "".join(_scoped(name, _refusal(name)) for name in sorted(names & UNMODELLED.keys() - ROWS.keys()))
    needed = {*names, *_WORD.findall(calls), "pipe_t"}
    verbatim = "".join(text for name, text in VERBATIM.items() if name in needed)
    needed.update(_WORD.findall(verbatim))
    for name in reversed(TYPES):  # a struct's fields are of types that come before it
        if name in needed and not issubclass(TYPES[name], IntEnum):
            needed.update(get_args(hint)[1] for hint in TYPES[name].__annotations__.values())
    kinds = {name: kind for name, kind in TYPES.items() if name in needed and name not in VERBATIM}
    # Enumerations go before the hand-written classes, which use them, and structs after, as some hold tensors.
    types = "".join(
        _scoped(name, _enumeration(name, kind)) for name, kind in kinds.items() if issubclass(kind, IntEnum)
    )
    structs = "".join(
        _scoped(name, _struct(name, kind)) for name, kind in kinds.items() if not issubclass(kind, IntEnum)
    )
    return types, structs + verbatim + calls + extras


@functools.cache
def _on_demand() -> list[tuple[set[str], str]]:
    texts = {path: path.read_text(encoding="utf-8") for path in sorted(_ON_DEMAND.glob("*.h"))}
    return [
        ({*" ".join(re.findall("^// For: (.*)", text, re.MULTILINE)).split()}, f'\n# 1 "{path}"\n{text}')
        for path, text in texts.items()
    ]


def _scoped(name: str, text: str) -> str:
    """The compiler's own types, and its intrinsics, in lower case, are global."""
    if name.endswith("_t"):
        return text
    return f"namespace AscendC {{ {text} }} " + f"using AscendC::{name}; " * name[0].islower()


def _enumeration(name: str, kind: type[IntEnum]) -> str:
    prefix, keyword = "PIPE_" if name == "pipe_t" else "", "enum" if name.endswith("_t") else "enum class"
    members = ", ".join(f"{prefix}{member} = {value}" for member, value in kind.__members__.items())
    body = f'ascendsim::put_struct("{name}", int(value));'
    return f"{keyword} {name} {{ {members} }}; inline void put_argument({name} value) {{ {body} }} "


def _struct(name: str, kind: Any) -> str:
    fields, parameters, assignments, sent = [SPARE_FIELDS.get(name, "")], [], [], []
    for field, hint in kind.__annotations__.items():
        _, cpp_type, *aliases = get_args(hint)
        parameter = Parameter(cpp_type, camel_case(field), None)
        member, sent_as = parameter.name, parameter._replace(name=f"value.{parameter.name}")
        if items := re.fullmatch(r"List<(\w+), (\d+)>", cpp_type):
            fields.append(f"{items[1]} {member}[{items[2]}]{{}};")
            parameters.append(f"const {items[1]}* {member} = nullptr")
            assignments.append(
                f"for (int at = 0; {member} && at < {items[2]}; ++at) this->{member}[at] = {member}[at];"
            )
        else:
            cpp_type = cpp_type.replace("Local<", "AscendC::LocalTensor<")
            default = kind._field_defaults.get(field)
            initial = f"{cpp_type}({'' if default is None else default + 0})"
            others = "".join(f" {cpp_type} {alias};" for alias in aliases)
            fields.append(f"union {{ {cpp_type} {member}{{}};{others} }};" if aliases else f"{cpp_type} {member}{{}};")
            parameters.append(f"{cpp_type} {member} = {initial}")
            assignments.append(f"this->{member} = {member};")
        sent.append(_argument(sent_as))
    is_template = any(re.search(r"\bT\b", text) for text in parameters)
    template, full = ("template <typename T> ", f"{name}<T>") if is_template else ("", name)
    constructor = ""
    if name in _ALL_FIELDS_OR_NONE:
        parameters, defaults = map(list, zip(*(text.split(" = ") for text in parameters), strict=True))
        constructor = f"constexpr {name}() : {name}({', '.join(defaults)}) {{}} "
    constructor += f"constexpr {name}({', '.join(parameters)}) {{ {' '.join(assignments)} }}"
    body = f'ascendsim::put_struct("{name}", {", ".join(sent)});'
    return (
        f"{template}struct {name} {{ {' '.join(fields)} {constructor} }}; "
        f"{template}inline void put_argument(const {full}& value) {{ {body} }} "
    )


def _function(name: str, form: Form, number: int) -> str:
    signature = form.signature
    deduced = {parameter.name for parameter in signature.template if not parameter.type}
    template = ", ".join(map(_template_parameter, signature.template))
    visible = (one for one in signature.parameters if not (one.default and one.name in form.sent))
    parameters = ", ".join(_declared(_cpp_type(one, deduced, form), one) for one in visible)
    sent = (form.sent.get(one.name) or _argument(one) for one in signature.inputs)
    arguments = ", ".join([f'"{form.row.name}/{number}"', *sent])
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


def _template_parameter(parameter: Parameter) -> str:
    if parameter.type in TYPES and not issubclass(TYPES[parameter.type], IntEnum):
        default = parameter.default and f"ascendsim::standard<{parameter.type}>"
        return _declared(f"const {parameter.type}&", parameter._replace(default=default))
    # A global intrinsic may share its forms with a call of the namespace.
    scope = "AscendC::" * (parameter.type in TYPES and parameter.type[0].isupper())
    return _declared("typename" if parameter.type in ("", "dtype") else scope + parameter.type, parameter)


def _refusal(name: str) -> str:
    """A function that takes any arguments, and any of the usual kinds of template argument."""
    body = f'return ascendsim::ask("Refuse", "{name} {UNMODELLED[name]}"), ascendsim::Any();'
    parameters = ", ".join(["ascendsim::Any = {}"] * 8)
    return "".join(f"template <{one}> ascendsim::Any {name}({parameters}) {{ {body} }} " for one in _ANY_TEMPLATE)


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
    if items := re.fullmatch(r"List<(.+), (\w+)>", parameter.type):
        item = items[1].replace("Local<", "AscendC::LocalTensor<")
        return f"ascendsim::Items<{item}>{{{parameter.name}, int({items[2]})}}"
    if parameter.type.startswith(("Ub<", "Gm<")):
        return f"AscendC::{parameter.type[:2].lower()}_tensor({parameter.name})"
    return parameter.name
