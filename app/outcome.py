"""What running a target gives: one result, or for a whole program one for each launch."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ascendsim.models.pipes import PIPE_LABELS, PIPES
from ascendsim.result import Result
from ascendsim.sim.findings import Finding

if TYPE_CHECKING:
    from ascendsim.sim.operator.plan import Plan


class Shape(NamedTuple):
    name: str
    dtype: str
    sizes: tuple[int, ...]
    nbytes: int

    def __str__(self) -> str:
        return f"{self.name}={self.dtype}[{','.join(map(str, self.sizes))}]"


@dataclass(frozen=True)
class Outcome:
    results: list[Result]
    shapes: tuple[Shape, ...] = ()  # of the tensors, which tell one problem size from another
    plan: "Plan | None" = None  # what an operator's tiling function chose
    exit_status: int = 0
    is_program: bool = False
    host_findings: tuple[Finding, ...] = ()

    @property
    def ok(self) -> bool:
        host_is_ok = not self.exit_status and all(finding.severity != "error" for finding in self.host_findings)
        return host_is_ok and all(result.ok for result in self.results)

    @property
    def findings(self) -> list[Finding]:
        return [*(finding for result in self.results for finding in result.findings), *self.host_findings]

    @property
    def failure(self) -> str:
        """Why it is not `ok`, in one line."""
        errors = [str(finding).partition("\n")[0] for finding in self.findings if finding.severity == "error"]
        return errors[0] if errors else f"the program exited with status {self.exit_status}" * bool(self.exit_status)

    @property
    def printed(self) -> str:
        """By a compiled kernel. A program has already passed on its own output."""
        return "" if self.is_program else self.results[0].run.printed

    def summary(self) -> str:
        parts = [self.plan.describe()] if self.plan else []
        for number, result in enumerate(self.results, 1):
            heading = f"Launch {number} of {len(self.results)}\n" if len(self.results) > 1 else ""
            parts.append(heading + result.summary())
        if not self.results:
            parts.append("The program launched no kernel.")
        parts += map(str, self.host_findings)
        if self.exit_status:
            parts.append(f"The program exited with status {self.exit_status}.")
        return "\n\n".join(parts)

    def to_json(self) -> dict[str, Any]:
        """The keys of a result. For a program they are totals, and `launches` has each launch's own."""
        launches = [result.to_json() for result in self.results]
        if not self.is_program:
            return launches[0] | ({"tiling": self.plan.to_json()} if self.plan else {})
        totals = launches[0] if len(launches) == 1 else _totals(launches)
        findings = [finding.to_json() for finding in self.findings]
        return totals | {"ok": self.ok, "findings": findings, "exit_status": self.exit_status, "launches": launches}

    def save(self, folder: Path, **view: Any) -> None:
        for number, result in enumerate(self.results, 1):
            result.save(folder / f"launch_{number}" if len(self.results) > 1 else folder, **view)


def _totals(launches: list[dict[str, Any]]) -> dict[str, Any]:
    labels = [PIPE_LABELS[pipe] for pipe in PIPES]
    return {
        "task_us": sum(launch["task_us"] for launch in launches),
        "core_us": sum(launch["core_us"] for launch in launches),
        "busy_us": {label: sum(launch["busy_us"][label] for launch in launches) for label in labels},
        "bound": max(launches, key=lambda launch: launch["task_us"])["bound"] if launches else None,
        "verified": None,
    }
