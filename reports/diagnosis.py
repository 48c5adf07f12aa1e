"""The critical path, the hottest lines and the advice, in words."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ascendsim.reports.critical_path import CAUSES, CriticalPath
from ascendsim.reports.lines import LineCost
from ascendsim.reports.sources import Sources, short, text_at
from ascendsim.reports.summary import RESOURCE_NAMES, Summary, share
from ascendsim.reports.text import bar, clipped, table

if TYPE_CHECKING:
    from ascendsim.reports.advice.ideas import Advice

WORTHWHILE = 0.025  # a smaller gain is within the model's error
_BUSIEST_LINES, _WAITING_LINES = 6, 4
_WIDTH = 110


def main_causes(path: CriticalPath) -> list[tuple[str, float, float]]:
    """The name, time and share of each cause that takes any, longest first."""
    total = sum(path.cause_us.values())
    causes = sorted(path.cause_us.items(), key=lambda item: -item[1])
    return [(CAUSES[cause], time_us, share(time_us, total)) for cause, time_us in causes if time_us >= total / 1000]


def path_text(path: CriticalPath) -> str:
    rows = [(name, f"{time_us:,.2f} us", f"{part:.0%}", bar(part)) for name, time_us, part in main_causes(path)]
    return "Critical path\n" + table(rows, "<>><")


def hottest(costs: Sequence[LineCost]) -> list[LineCost]:
    """The busiest lines, then those that wait longest."""
    waiting = [cost for cost in sorted(costs, key=lambda cost: -cost.wait_us)[:_WAITING_LINES] if cost.wait_us]
    busy = [cost for cost in costs if cost not in waiting and cost.busy_us >= costs[0].busy_us / 50]
    return busy[:_BUSIEST_LINES] + waiting


def lines_text(costs: Sequence[LineCost], path: CriticalPath) -> str:
    rows = [("line", "pipe", "calls", "busy us", "waiting us", "critical us", "")]
    for cost in hottest(costs):
        busy, waiting, critical = (
            f"{time_us:,.2f}" if time_us else ""
            for time_us in (cost.busy_us, cost.wait_us, path.line_us.get(cost.location))
        )
        rows.append(
            (short(cost.location), cost.pipe, f"{cost.calls:,.0f}", busy, waiting, critical, clipped(cost.text))
        )
    return "Hottest lines (calls, busy and waiting are means over cores)\n" + table(rows, "<<>>>><")


def sorted_out(
    advice: Sequence["Advice"], summary: Summary
) -> tuple[list[tuple["Advice", float]], dict[str, list[str]]]:
    """The advice that helps, with its gains; and a sentence on each of the rest, under headings."""
    gains = [(one, gain) for one in advice if (gain := one.gain(summary.task_us)) is not None]
    bound = {"launch": "the launch cost", "sync": "waiting"}.get(summary.bound, RESOURCE_NAMES[summary.busiest])
    rest = {
        f"What would not help (bound by {bound})": [
            f"{one.title}: {_outcome(gain)}" for one, gain in gains if gain < WORTHWHILE
        ],
        "Ruled out, or not tried": [f"{one.title}. {one.how}" for one in advice if one.task_us is None],
    }
    return [pair for pair in gains if pair[1] >= WORTHWHILE], {heading: some for heading, some in rest.items() if some}


def _outcome(gain: float) -> str:
    if abs(gain) < 0.0005:
        return "would change nothing."
    return f"would save {gain:.1%}." if gain > 0 else f"would cost {-gain:.1%} more."


def advice_text(advice: Sequence["Advice"], summary: Summary, sources: Sources) -> str:
    helps, rest = sorted_out(advice, summary)
    lines = ["What would help (each change simulated on its own)" if helps else "No change that was tried would help."]
    indent = " " * 9
    for one, gain in helps:
        lines.append(f"  {gain:5.1%}  {one.title}: {summary.task_us:,.2f} -> {one.task_us:,.2f} us")
        lines += textwrap.wrap(one.how, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)
        lines += [f"{indent}{short(at)}  {clipped(text_at(sources, at))}" for at in one.locations]
    for heading, sentences in rest.items():
        lines += ["", heading, *(f"  {sentence}" for sentence in sentences)]
    return "\n".join(lines)
