"""Arithmetic on named numbers, for shapes such as `[8,{2*n}]` and for constants in macros."""

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

from ascendsim.models.errors import InputError, suggest

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitOr: operator.or_,
    ast.LShift: lambda value, by: value << min(by, 64),
    ast.USub: operator.neg,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": min,
    "max": max,
    "ceil_div": lambda value, by: -(-value // by),
    "align_up": lambda value, to: -(-value // to) * to,
}


def evaluate(text: str, names: Mapping[str, Any]) -> Any:
    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() as number):
                return number
            case ast.Name(name) if name in names:
                return names[name]
            case ast.Name(name):
                raise InputError(f"'{name}' has no value; {suggest(name, names)}")
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](numeric(left), numeric(right))
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](numeric(operand))
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                return _FUNCTIONS[name](*map(numeric, arguments))
        raise SyntaxError

    def numeric(node: ast.expr) -> Any:
        if isinstance(number := value(node), str):
            raise TypeError
        return number

    try:
        return value(ast.parse(text.strip(), mode="eval").body)
    except InputError:
        raise
    except ZeroDivisionError:
        raise InputError(f"'{text[:80]}' divides by zero") from None
    except (SyntaxError, TypeError, ValueError, ArithmeticError, RecursionError):
        allowed = f"numbers, names, + - * / // % and {', '.join(_FUNCTIONS)}"
        raise InputError(f"cannot work out '{text[:80]}'; use {allowed}") from None
