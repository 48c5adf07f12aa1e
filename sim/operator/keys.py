"""What a tiling key means to the kernel: its template arguments, and whether any kernel is built for it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ascendsim.models.errors import InputError
from ascendsim.sim.operator import codes, expressions

_LIST = codes.TEMPLATE_SETTINGS["UI_LIST"]


@dataclass(frozen=True)
class Variant:
    arguments: dict[str, str] = field(default_factory=dict)  # the entry's template arguments, as C++
    struct: str | None = None  # the tiling struct that goes with them, if it is not the default one


def variant(text: str, key: int) -> Variant:
    """Decode `key`. In `text`, the preprocessed kernel, the ASCENDC_TPL_* and TILING_KEY_IS calls are still there."""
    declaration = next(_calls(text, "ASCENDC_TPL_ARGS_DECL"), None)
    if declaration is None:
        _check_branches(text, key)
        return Variant()
    values, arguments, rest = {}, {}, key
    for kind, name, details in _rows(declaration.args[1:], "_DECL"):
        bits = _number(details[0]) if kind == "UINT" else 1 if kind == "BOOL" else 8
        rest, value = divmod(rest, 1 << bits)
        if kind == "UINT":
            choices = _choices(details[1:])
            if value >= len(choices):
                raise InputError(f"tiling key {key} picks value {value + 1} of {name}, which has only {len(choices)}")
            value = choices[value]
        values[name] = value
        arguments[name] = codes.cpp_type(value) if kind == "DATATYPE" else str(value)
    selections = list(_calls(text, "ASCENDC_TPL_ARGS_SEL"))
    for selection in selections:
        rows = list(_rows(selection.args, "_SEL"))
        allowed = {n: _choices(d) if k == "UINT" else list(map(_number, d)) for k, n, d in rows if n in values}
        if not rest and all(values[name] in choices for name, choices in allowed.items()):
            return Variant(arguments, next((name for kind, name, _ in rows if kind == "TILING_STRUCT"), None))
    if selections or rest:
        chosen = ", ".join(f"{name}={value}" for name, value in arguments.items())
        raise InputError(f"ASCENDC_TPL_SEL builds no kernel for tiling key {key} ({chosen}), so the launch would fail")
    return Variant(arguments)


def _check_branches(text: str, key: int) -> None:
    try:
        keys = {_number(value) for call in _calls(text, "TILING_KEY_(?:IS|LIST)") for value in call.args}
    except InputError:
        return  # only the compiler can work these keys out
    if keys and key not in keys:
        tested = ", ".join(map(str, sorted(keys)))
        raise InputError(f"the kernel has no branch for tiling key {key}, only for {tested}, so the launch would fail")


def _calls(text: str, macro: str) -> Iterator[ast.Call]:
    """The calls of a macro. Once C++'s spellings are gone, their arguments read as Python."""
    for found in re.finditer(rf"\b{macro}\s*\(", text):
        end, depth = found.end(), 1
        while depth and end < len(text):
            depth += {"(": 1, ")": -1}.get(text[end], 0)
            end += 1
        call = re.sub(r"(?m)^#.*$", "", text[found.start() : end]).replace("\n", " ")
        call = re.sub(r"(TILING_STRUCT_SEL\s*\()\s*([^()]*?)\s*\)", r'\1"\2")', call)
        call = re.sub(
            r'("[^"]*")|\b(?:0(?=\d))*(0[xX][\da-fA-F]+|\d+)[uUlL]*\b|\w+::', lambda m: m[1] or m[2] or "", call
        )
        try:
            node: Any = ast.parse(call, mode="eval").body
        except SyntaxError:
            raise InputError(f"cannot read {' '.join(call.split())[:80]}") from None
        yield node


def _rows(calls: list[Any], suffix: str) -> Iterator[tuple[str, str, list[ast.expr]]]:
    """The kind, name and values of each ASCENDC_TPL_<kind><suffix>(name, values...)."""
    for call in calls:
        if isinstance(call, ast.Call) and call.args:
            kind = ast.unparse(call.func).removeprefix("ASCENDC_TPL_").removesuffix(suffix)
            yield kind, ast.unparse(call.args[0]).strip("'"), call.args[1:]


def _number(node: ast.expr) -> int:
    return int(expressions.evaluate(ast.unparse(node), {"true": 1, "false": 0}))


def _choices(details: list[ast.expr]) -> list[int]:
    mode, *values = map(_number, details)
    if mode == _LIST:
        return values
    count, *values = values
    ranges = zip(values[: 2 * count : 2], values[1 : 2 * count : 2], strict=False)
    return [value for low, high in ranges for value in range(low, high + 1)] + values[2 * count :]
