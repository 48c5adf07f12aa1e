"""Named parameters, as `-p` gives them, matched to what a target takes."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ascendsim.models import documents
from ascendsim.models.chip import Chip
from ascendsim.models.errors import InputError, suggest

_OPTIONS = {"block_dim": "--block-dim", "hw": "--hw", "cache": "--cache"}


def check_names(target: object, params: Mapping[str, Any], known: Collection[str]) -> None:
    for name in params:
        if name not in known:
            hint = f"use the option {_OPTIONS[name]}" if name in _OPTIONS else suggest(name, known)
            raise InputError(f"{target} has no parameter '{name}'; {hint}")


def defaults_of(function: Callable[..., Any]) -> dict[str, Any]:
    return {
        name: one.default
        for name, one in inspect.signature(function).parameters.items()
        if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY) and name != "chip"
    }


def launch_keywords(
    target: object, function: Callable[..., Any], params: Mapping[str, Any], chip: Chip
) -> dict[str, Any]:
    """What to call a launch function with. A parameter named `chip` gets the chip."""
    own, defaults = inspect.signature(function).parameters, defaults_of(function)
    keywords = {"chip": chip} if "chip" in own else {}
    if not any(one.kind is one.VAR_KEYWORD for one in own.values()):
        check_names(target, params, defaults)
    for name, default in defaults.items():
        if name not in params and default is inspect.Parameter.empty:
            raise InputError(f"{target}: parameter '{name}' has no default; give it with -p {name}=VALUE")
    return keywords | {name: like(defaults.get(name), value, target, name) for name, value in params.items()}


def like(default: Any, value: Any, target: object, name: str) -> Any:
    """Holds text to the kind of its default: 'off' must not count as true, nor '4k' be repeated like a string."""
    if not isinstance(value, str) or not isinstance(default, int | float):
        return value
    if isinstance(default, bool):
        return documents.build(bool, value, str(target), name)
    if (number := documents.number(value)) is None:
        raise InputError(f"{target}: '{name}' must be a number, not '{value}'")
    return number
