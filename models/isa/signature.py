"""The compact C++ signatures in which the table is written.

    <T, bool isSetMask=true>(Local<T> dst, Global<T> src, T scalar, Bits mask, Out<uint64_t> kept) -> float

A bare template parameter is a type that C++ deduces. Other template parameters are values, and `dtype Name` is a type
that is passed on as one. `Bits` is a mask of two words, `List<T, 16>` an array and `Out<T>` a result passed by
reference. `Ub<T>` and `Gm<T>` are raw pointers in C++, and tensors everywhere else.
A `Global` or `Gm` tensor, or a parameter named `scalar`, is the call's operand; a form has at most one.
"""

import keyword
import re
from typing import NamedTuple

_PARTS = re.compile(r"(?:<(?P<template>.*)>)?\((?P<parameters>.*)\)(?: -> (?P<returns>.+))?")
_COMMA = re.compile(r",(?! *\w+>) *")


class Parameter(NamedTuple):
    type: str  # empty for a deduced template type
    name: str
    default: str | None

    @property
    def is_operand(self) -> bool:
        return self.type.startswith(("Global<", "Gm<")) or self.name == "scalar"

    @property
    def is_output(self) -> bool:
        return self.type.startswith("Out<")


class Signature(NamedTuple):
    template: tuple[Parameter, ...]
    parameters: tuple[Parameter, ...]
    returns: str

    @classmethod
    def parse(cls, text: str) -> "Signature":
        parts = _PARTS.fullmatch(text)
        assert parts, text
        return cls(_parameters(parts["template"]), _parameters(parts["parameters"]), parts["returns"] or "void")

    @property
    def inputs(self) -> tuple[Parameter, ...]:
        """What a call passes to the table: its arguments, then its template values."""
        arguments = (parameter for parameter in self.parameters if not parameter.is_output)
        return (*arguments, *(parameter for parameter in self.template if parameter.type))


def _parameters(text: str | None) -> tuple[Parameter, ...]:
    found = []
    for item in _COMMA.split(text) if text else ():
        declaration, _, default = item.partition("=")
        type_name, _, name = declaration.strip().rpartition(" ")
        found.append(Parameter(type_name, name, default.strip() or None))
    return tuple(found)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[A-Z][a-z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def python_name(name: str) -> str:
    method = snake_case(name)
    return method + "_" * keyword.iskeyword(method)


def camel_case(name: str) -> str:
    return re.sub(r"_(\w)", lambda letter: letter[1].upper(), name)
