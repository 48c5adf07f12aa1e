"""Where in the user's source a call was made. Recording a site is cheap; its lines are looked up when needed."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from ascendsim.models.errors import InputError


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


# The call itself, then each of the user's wrappers around it, out to the line in the kernel.
Stack = tuple[Location, ...]


class Sites:
    """Numbers the distinct call stacks of a launch. Site 0 is no place at all."""

    def __init__(self, resolve: Callable[[Sequence[Any]], list[Stack]]) -> None:
        self._resolve = resolve
        self._numbers: dict[Hashable, int] = {}
        self._stacks: list[Stack] = [()]

    def number(self, frames: Hashable) -> int:
        return self._numbers.setdefault(frames, len(self._numbers) + 1)

    def placed(self, error: InputError, site: int) -> InputError:
        """The same error, with its message starting at the site's line."""
        place = "".join(f"{location}: " for location in self.stacks()[site][:1])
        return type(error)(f"{place}{error}")

    def stacks(self) -> list[Stack]:
        """The stack of each site."""
        if unresolved := list(self._numbers)[len(self._stacks) - 1 :]:
            self._stacks += self._resolve(unresolved)
        return self._stacks
