"""What moved between two runs, by pipe and by source line."""

import difflib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ascendsim.reports.lines import LineCost
from ascendsim.reports.sources import Sources, short
from ascendsim.reports.summary import Summary
from ascendsim.reports.text import clipped, table
from ascendsim.sim.sites import Location

_MAX_LINES = 10


class LineChange(NamedTuple):
    """One line in both runs. It is None in a run that does not have it."""

    before: LineCost | None
    after: LineCost | None

    def both(self, figure: str) -> tuple[float, float]:
        return getattr(self.before, figure, 0.0), getattr(self.after, figure, 0.0)

    @property
    def moved_us(self) -> float:
        return sum(abs(after - before) for before, after in map(self.both, ("busy_us", "wait_us")))


def line_changes(
    before: Sequence[LineCost], after: Sequence[LineCost], sources_before: Sources, sources_after: Sources
) -> list[LineChange]:
    """Largest first. Lines are paired as a diff pairs them, so that an edit above a line does not make it a new one."""
    moved: dict[Location, Location] = {}
    for file, partner in _paired_files(sources_before, sources_after).items():
        old, new = ([line.strip() for line in lines] for lines in (sources_before[file], sources_after[partner]))
        for _, first, end, new_first, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if end - first == new_end - new_first:  # the same lines, or as many edited ones
                for line in range(first + 1, end + 1):
                    moved[Location(file, line)] = Location(partner, line + new_first - first)
    unpaired: dict[Location | None, LineCost] = {cost.location: cost for cost in after}
    # Without its text, a line can only be taken to have stayed where it was.
    changes = [
        LineChange(cost, unpaired.pop(moved.get(cost.location) if cost.text else cost.location, None))
        for cost in before
    ]
    changes += [LineChange(None, cost) for cost in unpaired.values()]
    return sorted((change for change in changes if change.moved_us > 0), key=lambda change: -change.moved_us)


def _paired_files(before: Sources, after: Sources) -> dict[str, str]:
    """By path, or else by name; and if one file is then left on each side, it was renamed."""
    by_name = {Path(file).name: file for file in after if file not in before}
    pairs = {file: partner for file in before if (partner := file if file in after else by_name.get(Path(file).name))}
    old, new = before.keys() - pairs.keys(), after.keys() - pairs.values()
    return pairs | ({old.pop(): new.pop()} if len(old) == len(new) == 1 else {})


def verdict(before: Summary, after: Summary) -> str:
    ratio = after.task_us / before.task_us if before.task_us else 1
    if abs(ratio - 1) < 0.0005:
        return "B takes the same time as A"
    if ratio > 1:
        return f"B takes {ratio - 1:.1%} more time than A"
    return f"B takes {1 - ratio:.1%} less time than A ({1 / ratio:.2f} times as fast)"


def figures_text(before: Summary, after: Summary) -> str:
    def row(label: str, a: float, b: float) -> tuple[str, ...]:
        return label, f"{a:,.2f}", f"{b:,.2f}", f"{b - a:+,.2f}", f"{b / a - 1:+.1%}" if a else ""

    rows = [
        ("", "A", "B", "change", ""),
        row("task time, us", before.task_us, after.task_us),
        row("mean core time, us", before.core_us, after.core_us),
        *(row(f"  {pipe} busy, us", busy_us, after.busy_us[pipe]) for pipe, busy_us in before.busy_us.items()),
        row("GM, GB/s", before.gm_gbps, after.gm_gbps),
        ("copying hidden", f"{before.copy_hidden:.0%}", f"{after.copy_hidden:.0%}", "", ""),
        ("bound", before.bound, after.bound, "", ""),
    ]
    return table(rows, "<>>>>")


def lines_text(changes: Sequence[LineChange]) -> str:
    if not changes:
        return "No line's time has changed."
    rows = [("line", "pipe", "busy us", "waiting us", "")]
    for change in changes[:_MAX_LINES]:
        cost = change.after or change.before
        assert cost
        only = "" if change.before and change.after else " (only in B)" if change.after else " (only in A)"
        busy, waiting = (f"{a:,.2f} -> {b:,.2f}" if a or b else "" for a, b in map(change.both, ("busy_us", "wait_us")))
        rows.append((short(cost.location) + only, cost.pipe, busy, waiting, clipped(cost.text)))
    return "Lines that moved most (means over cores)\n" + table(rows, "<<>><")
