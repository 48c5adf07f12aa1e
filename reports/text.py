"""The summary that every run prints, and the wording and tables that other reports share.

add on 910b2, 48 blocks, cold cache

task time   47.21 us  (mean core time 44.80 us)
scalar       2.96 us    7%  ██
mte2        43.02 us   96%  █████████████████████████████
...
"""

from collections.abc import Iterable, Sequence

from ascendsim.reports.sources import Sources, text_at
from ascendsim.reports.summary import RESOURCE_NAMES, Summary, cores_used, share
from ascendsim.sim.findings import Finding
from ascendsim.sim.run import Run

_BAR_WIDTH = 30
_MAX_QUOTED_LINES = 4
_MAX_SOURCE_WIDTH = 60


def summary_text(run: Run, summary: Summary, sources: Sources) -> str:
    width = len(f"{summary.task_us:,.2f}")
    whole = f"mean core time {summary.core_us:,.2f} us" if run.completed else "up to where it stopped"
    rows = [("task time", f"{summary.task_us:,.2f} us  ({whole})")]
    for pipe, busy_us in summary.busy_us.items():
        ratio = share(busy_us, summary.core_us)
        rows.append((f"  {pipe}", f"{busy_us:{width},.2f} us  {ratio:4.0%}  {bar(ratio)}"))
    rows += [("GM", traffic(summary)), ("overlap", overlap(summary))]
    if run.completed:
        rows.append(("bound", f"{summary.bound}: {verdict(summary)}"))
    if estimated := sorted({op.name for op in run.trace.ops if op.estimated}):
        rows.append(("estimated", f"the cost of {', '.join(estimated)}"))
    rows += [("values", values(run)), ("checks", checks(run))]
    parts = [title(run), "\n".join(f"{label:<11}{text}".rstrip() for label, text in rows)]
    return "\n\n".join(parts + [finding_text(finding, sources) for finding in run.findings])


def title(run: Run) -> str:
    return f"{run.name} on {setting(run)}"


def setting(run: Run) -> str:
    rounds = f" on {cores_used(run)} cores" if run.block_dim > cores_used(run) else ""
    cache = "first launch" if run.cache == "first-launch" else f"{run.cache} cache"
    return f"{run.chip.name}, {counted(run.block_dim, 'block')}{rounds}, {cache}"


def traffic(summary: Summary) -> str:
    return f"{summary.gm_gbps:,.1f} GB/s  ({size(summary.read_bytes)} read, {size(summary.written_bytes)} written)"


def overlap(summary: Summary) -> str:
    return (
        f"{summary.copy_hidden:.0%} of the copying is hidden behind compute, "
        f"{summary.compute_hidden:.0%} of the compute behind copying"
    )


def verdict(summary: Summary) -> str:
    """Why the run has its bound, and how far it is from the limit of its busiest resource."""
    resource, used = RESOURCE_NAMES[summary.busiest], summary.utilisation(summary.busiest)
    if summary.bound == "launch":
        return (
            f"{summary.launch_us:,.2f} us of the task ({share(summary.launch_us, summary.task_us):.0%}) is launch cost"
        )
    if summary.bound == "sync":
        return f"the pipes wait for each other; the busiest resource, {resource}, is at {used:.0%} of its limit"
    return f"{resource}, at {used:.0%} of the limit; with no waiting the task would take {summary.limit_us:,.2f} us"


def values(run: Run) -> str:
    if run.timing_only:
        return "not computed (timing only)"
    if not run.completed:
        return "incomplete, since the kernel did not finish"
    if run.verified is None:
        return "computed; nothing was expected"
    return "match the expected ones" if run.verified else "DO NOT match the expected ones"


def checks(run: Run) -> str:
    severities = [finding.severity for finding in run.findings]
    counts = [counted(severities.count(severity), severity) for severity in dict.fromkeys(severities)]
    return ", ".join(counts) or ("skipped" if run.timing_only else "nothing found")


def finding_text(finding: Finding, sources: Sources) -> str:
    quoted = [(at, text) for at in finding.locations[:_MAX_QUOTED_LINES] if (text := text_at(sources, at))]
    home = finding.locations[0].file if finding.locations else ""
    lines = [f"  {at.line:>5} | {text}" + ("" if at.file == home else f"    ({at.file})") for at, text in quoted]
    return "\n".join([str(finding), *lines])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size(nbytes: float) -> str:
    for unit, name in ((2**30, "GiB"), (2**20, "MiB"), (2**10, "KiB")):
        if nbytes >= unit:
            return f"{nbytes / unit:.1f}".removesuffix(".0") + f" {name}"
    return f"{nbytes:.0f} B"


def clipped(source: str) -> str:
    return source if len(source) <= _MAX_SOURCE_WIDTH else source[: _MAX_SOURCE_WIDTH - 3] + "..."


def bar(ratio: float) -> str:
    return "█" * round(min(ratio, 1) * _BAR_WIDTH)


def table(rows: Iterable[Sequence[str]], align: str) -> str:
    """Columns, each aligned by its character of `align`: '<' or '>'."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = ([f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True)] for row in rows)
    return "\n".join(("  " + "  ".join(row)).rstrip() for row in cells)
