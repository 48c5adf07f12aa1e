"""A recorded launch, timed again on another chip. A chip's timing never changes what a kernel executes."""

from dataclasses import replace

from ascendsim.models.chip import Chip
from ascendsim.models.errors import InputError
from ascendsim.models.timing.engine import simulate
from ascendsim.reports.summary import summarise
from ascendsim.sim.launch import Launch, Options
from ascendsim.sim.run import Run, run_launch, seldom_collecting
from ascendsim.sim.trace import make_trace

# What the profiler reports, in microseconds, by these names. A measurement may lack any but the first.
Figures = dict[str, float]
FIGURES = ("task_us", "core_us", "scalar_us", "mte2_us", "vector_us", "mte3_us")


def record(launch: Launch, options: Options) -> Run:
    run = run_launch(launch, replace(options, timing_only=True))
    if not run.completed:
        raise InputError(f"{run.name} does not run to its end, so it has no time: {run.findings[0]}")
    return run


def figures(run: Run) -> Figures:
    summary = summarise(run)
    busy = {f"{pipe}_us": us for pipe, us in summary.busy_us.items()}
    return {"task_us": summary.task_us, "core_us": summary.core_us, **busy}


def replay(run: Run, chip: Chip) -> Figures:
    if chip != run.chip:
        with seldom_collecting():
            schedule = simulate(run.program, chip, run.cache)
            trace = make_trace(run.program, schedule, chip)
        run = replace(
            run, chip=chip, task_us=schedule.task_us(chip), startup_cycles=schedule.startup_cycles, trace=trace
        )
    return figures(run)


def error_percent(predicted: float, measured: float) -> float:
    return (predicted / measured - 1) * 100
