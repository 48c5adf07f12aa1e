"""Errors in what the user gave us, as opposed to findings about how their kernel behaves."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The input is unusable. The message names the file, the place and the cause."""


class NotModelledError(InputError):
    """The kernel uses something that the simulator does not model."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest valid one, or else all of them."""
    names = list(valid)
    if near := get_close_matches(name.lower(), names, n=1, cutoff=0.5):
        return f"did you mean '{near[0]}'?"
    return f"choose from {', '.join(names)}" if names else "there are none to choose from"
