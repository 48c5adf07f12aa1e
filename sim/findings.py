"""Findings: what is wrong with a kernel, and where. One mistake is one finding, with a count."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascendsim.models.program import Program
from ascendsim.sim.sites import Location, Sites, Stack

SEVERITIES = ("error", "warning", "note")


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: str
    message: str
    locations: list[Location]
    count: int = 1

    def __str__(self) -> str:
        place = f"{self.locations[0]}: " if self.locations else ""
        return f"{place}{self.severity}: {self.kind}: {self.message}"

    def to_json(self) -> dict[str, object]:
        return vars(self) | {"locations": [at._asdict() for at in self.locations]}


class Stop(BaseException):
    """The launch cannot go on. Not an Exception, so that a kernel's own handlers let it pass."""


class Held(Stop):
    """The kernel needs a value from behind a wait that never ends. The timing pass says why."""


class Overdue(Stop):
    """The launch has passed a limit of time or size."""


def line(site: int) -> str:
    """Stands for a site in a message, until its line is known."""
    return f"\0{site}\0"


@dataclass
class _Draft:
    kind: str
    severity: str
    message: str
    block: int | None
    index: int | None
    sites: dict[int, None] = field(default_factory=dict)
    blocks: set[int | None] = field(default_factory=set)
    count: int = 0


class Findings:
    def __init__(self) -> None:
        self._drafts: list[_Draft] = []
        self._by_key: dict[Hashable, _Draft] = {}

    def add(
        self,
        kind: str,
        severity: str,
        message: str,
        sites: Sequence[int],
        block: int | None = None,
        index: int | None = None,
        keys: Sequence[Hashable] = (),
    ) -> None:
        """Reports with a key in common are one finding. By default the key is the sites."""
        keys = [(kind, severity, key) for key in keys or [tuple(sites)]]
        draft = next((self._by_key[key] for key in keys if key in self._by_key), None)
        if draft is None:
            draft = _Draft(kind, severity, message, block, index)
            self._drafts.append(draft)
        self._by_key.update(dict.fromkeys(keys, draft))
        draft.sites.update(dict.fromkeys(sites))
        draft.blocks.add(block)
        draft.count += 1

    def has(self, kind: str) -> bool:
        return any(draft.kind == kind for draft in self._drafts)

    def finish(self, program: Program, sites: Sites) -> list[Finding]:
        """The findings, errors first."""
        drafts = sorted(self._drafts, key=lambda draft: SEVERITIES.index(draft.severity))
        return [_finish(draft, program, sites.stacks()) for draft in drafts]


def _finish(draft: _Draft, program: Program, stacks: list[Stack]) -> Finding:
    locations = list(dict.fromkeys(location for site in draft.sites for location in stacks[site]))
    home = locations[0].file if locations else ""
    message = re.sub(r"\0(\d+)\0", lambda site: _describe(stacks[int(site[1])], home), draft.message)
    context = []
    if draft.block is not None:
        context.append(f"core {draft.block}")
        if draft.index is not None:
            context.append(f"pass {_pass_number(program, draft.block, draft.index)}")
    if draft.count > 1:
        cores = f" on {len(draft.blocks)} cores" if len(draft.blocks) > 1 else ""
        context.append(f"{draft.count:,} times{cores} in all")
    first, newline, rest = message.partition("\n")
    message = first + (f" ({', '.join(context)})" if context else "") + newline + rest
    return Finding(draft.kind, draft.severity, message, locations, draft.count)


def _describe(stack: Stack, home: str) -> str:
    names = [f"line {at.line}" if at.file == home else f"{Path(at.file).name}:{at.line}" for at in stack[:2]]
    return f"{names[0]} (called from {names[1]})" if len(names) > 1 else names[0] if names else "the kernel's end"


def _pass_number(program: Program, block: int, index: int) -> int:
    """How many times the block had made this call, this time included."""
    sites, instructions = program[block].sites, program[block].instructions
    if index >= len(sites):
        return 1
    site, op = sites[index], instructions[index].op
    return sum(sites[at] == site and instructions[at].op == op for at in range(index + 1))
