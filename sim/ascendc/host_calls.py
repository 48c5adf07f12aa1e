"""The library's host functions in C++. Each sends its inputs to the simulator as numbers, and gets numbers back."""

import re
import struct
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import islice
from typing import Any, get_args

from ascendsim.models.errors import InputError
from ascendsim.models.isa.library.host import FUNCTIONS, HostFunction
from ascendsim.models.isa.signature import Parameter, camel_case
from ascendsim.models.isa.types import TYPES
from ascendsim.sim.ascendc.declarations import declarations

PLACEHOLDER = "ASCENDSIM_HOST_CALLS"

_CLASSES = {
    "Platform": "const platform_ascendc::PlatformAscendC&",
    "Shape": "const ge::Shape&",
    "DataType": "ge::DataType",
}


def declared(text: str, with_types: bool = False) -> str:
    """Preprocessed text, with the host functions that it names put in place.

    The types that they take come with a kernel's own, so `with_types` is for a unit that has no kernel.
    """
    if PLACEHOLDER not in text:
        return text
    names = set(re.findall(r"[A-Za-z_]\w*", text))
    calls = "".join(_function(number, one) for number, one in enumerate(FUNCTIONS) if one.name in names)
    types = ""
    if with_types:
        signatures = (one.signature for one in FUNCTIONS)
        ours = {re.sub(r"Out<|>", "", one.type) for signature in signatures for one in signature.parameters}
        types = "".join(declarations(ours & {*names, *re.findall(r"\w+", calls)}))
    return text.replace(PLACEHOLDER, f"{types} namespace AscendC {{ {calls} }}", 1)


def answer(number: int, *words: int) -> list[int]:
    """A function's outputs, then what it returns, as 32-bit words. A struct is led by its length."""
    function, unread = FUNCTIONS[number], iter(words)
    inputs = [_decoded(one.type, unread) for one in function.signature.inputs if one.type != "Platform"]
    try:
        results = function.answer(*inputs)
    except (IndexError, ZeroDivisionError):
        raise InputError(f"{function.name} cannot work with the shapes and sizes {inputs}") from None
    return [word for result in (results if isinstance(results, tuple) else (results,)) for word in _encoded(result)]


def _decoded(cpp_type: str, words: Iterator[int]) -> Any:
    if cpp_type == "Shape":
        return tuple(islice(words, next(words)))
    if _is_struct(cpp_type):
        return TYPES[cpp_type](*islice(words, len(TYPES[cpp_type]._fields)))
    return next(words)


def _encoded(result: Any) -> Sequence[int]:
    if not isinstance(result, tuple):
        return [int(result) % 2**32]
    kinds = (get_args(hint)[1] for hint in type(result).__annotations__.values())
    return [len(result)] + [
        int.from_bytes(struct.pack("<f", field), "little") if kind == "float" else int(field) % 2**32
        for kind, field in zip(kinds, result, strict=True)
    ]


def _is_struct(cpp_type: str) -> bool:
    return cpp_type in TYPES and not issubclass(TYPES[cpp_type], IntEnum)


def _function(number: int, function: HostFunction) -> str:
    signature = function.signature
    parameters = ", ".join(
        f"{_cpp_type(one)} {one.name}" + (f" = {one.default}" if one.default else "") for one in signature.parameters
    )
    body = f"ascendsim::Question question({number});"
    body += "".join(f" question.put({item});" for one in signature.inputs for item in _items(one))
    body += " question.ask();" + "".join(
        f" question.take({one.name});" for one in signature.parameters if one.is_output
    )
    if signature.returns != "void":
        body += " uint32_t result; question.take(result); return result;"
    return f"inline {signature.returns} {function.name}({parameters}) {{ {body} }} "


def _cpp_type(parameter: Parameter) -> str:
    return f"{parameter.type[4:-1]}&" if parameter.is_output else _CLASSES.get(parameter.type, parameter.type)


def _items(parameter: Parameter) -> list[str]:
    if _is_struct(parameter.type):
        return [f"{parameter.name}.{camel_case(field)}" for field in TYPES[parameter.type]._fields]
    if parameter.type == "DataType":
        return [f"ge::GetSizeByDataType({parameter.name})"]
    return [] if parameter.type == "Platform" else [parameter.name]
