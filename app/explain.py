"""Why a kernel takes the time that it does, and what each change would gain."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from ascendsim.models.errors import InputError
from ascendsim.reports import diagnosis
from ascendsim.reports.advice.ideas import IDEAS, Advice, Trial
from ascendsim.reports.critical_path import CriticalPath, critical_path
from ascendsim.result import Result
from ascendsim.sim.arguments import same_bytes
from ascendsim.sim.launch import Options
from ascendsim.sim.run import seldom_collecting
from ascendsim.targets import Target

if TYPE_CHECKING:
    from ascendsim.outcome import Outcome

# How a parameter that stands for each setting may be named.
_PARAMETER_NAMES = {
    "buffers": re.compile(r"(n|num_?)?buf(fer)?(s|_?num|_?count)", re.IGNORECASE),
    "tile": re.compile(r"tile(_?(len|length|size|elements|bytes))?", re.IGNORECASE),
}


@dataclass(frozen=True, repr=False)
class Explanation:
    result: Result
    advice: list[Advice]  # best first

    @cached_property
    def critical_path(self) -> CriticalPath | None:
        return critical_path(self.result.run) if self.result.run.completed else None

    def summary(self) -> str:
        """What follows the result's own summary in the terminal."""
        result, path = self.result, self.critical_path
        if not path:
            return "The kernel did not finish, so there is no time to explain."
        parts = [diagnosis.path_text(path), diagnosis.lines_text(result.line_costs, path)]
        if not result.ok:
            return "\n\n".join([*parts, "No changes were tried, since the kernel has errors."])
        return "\n\n".join([*parts, diagnosis.advice_text(self.advice, result.figures, result.sources)])

    def to_json(self) -> dict[str, Any]:
        result, path = self.result, self.critical_path
        line_us = path.line_us if path else {}
        advice = [
            {name: getattr(one, name) for name in ("kind", "title", "how", "task_us", "method")}
            | {"gain": one.gain(result.task_us), "locations": [at._asdict() for at in one.locations]}
            for one in self.advice
        ]
        return result.to_json() | {
            "critical_path_us": path.cause_us if path else None,
            "lines": [cost._asdict() | {"critical_us": line_us.get(cost.location, 0.0)} for cost in result.line_costs],
            "advice": advice,
        }

    def __repr__(self) -> str:
        return self.summary()


def explain(result: Result, rerun: Callable[[Advice], Advice] | None = None) -> Explanation:
    """Tries each idea on the recorded program. `rerun` may improve on that by running the kernel itself."""
    if not result.run.program:
        raise InputError("a saved run does not hold its program; run the kernel again to explain it")
    advice: list[Advice] = []
    if result.ok and result.run.completed:
        with seldom_collecting():
            trial = Trial(result.run)
            for idea in tqdm(IDEAS, "trying changes", leave=False, disable=None, delay=2):
                advice += idea(trial)
    if rerun:
        advice = [rerun(one) if one.settings else one for one in advice]
    result.explanation = Explanation(result, sorted(advice, key=lambda one: one.task_us or float("inf")))
    return result.explanation


def explain_target(target: Target, params: Mapping[str, Any], options: Options) -> tuple["Outcome", list[Explanation]]:
    """Runs a target and explains each launch. Advice that its parameters can express is confirmed by a rerun."""
    outcome = target.run(params, options)
    if outcome.is_program or options.timing_only:  # nothing could then tell that a rerun still does the same job
        return outcome, [explain(result) for result in outcome.results]
    (result,), current = outcome.results, {**target.defaults(options.chip), **params}

    def rerun(advice: Advice) -> Advice:
        changes = _parameter_changes(advice.settings, current)
        if changes is None:
            return advice
        block_dim = int(advice.settings.get("block_dim", 0))
        changed_options = replace(options, block_dim=block_dim) if block_dim else options
        try:
            (changed,) = target.run({**params, **changes}, changed_options).results
        except InputError:  # the kernel does not take that value, so the replay stands
            return advice
        if not _does_the_same(changed, result):
            return advice
        flags = [f"-p {name}={value}" for name, value in changes.items()] or [f"--block-dim {block_dim}"]
        how = f"{advice.how} " * (advice.task_us is not None) + f"Run and checked with {' '.join(flags)}."
        return replace(advice, task_us=changed.task_us, how=how, method="rerun")

    return outcome, [explain(result, rerun)]


def _parameter_changes(settings: Mapping[str, float], current: Mapping[str, Any]) -> dict[str, int] | None:
    """None if a setting has no parameter."""
    changes = {}
    for setting in settings.keys() & _PARAMETER_NAMES.keys():
        names = [
            name for name in current if _PARAMETER_NAMES[setting].fullmatch(name) and isinstance(current[name], int)
        ]
        if len(names) != 1:
            return None
        changes[names[0]] = int(current[names[0]] * settings[setting])
    return dict(sorted(changes.items()))


def _does_the_same(changed: Result, original: Result) -> bool:
    """A kernel that ignores a setting repeats its work on every core, and one that misreads it gives other values."""
    if not changed.ok or changed.figures.read_bytes >= 2 * max(original.figures.read_bytes, 1):
        return False
    return bool(changed.verified) or (
        changed.outputs.keys() == original.outputs.keys()
        and all(
            changed.outputs[name] is not array
            and changed.outputs[name].shape == array.shape
            and same_bytes(changed.outputs[name], array)
            for name, array in original.outputs.items()
        )
    )
