"""What a run gives back."""

from functools import cached_property

from ascendsim.reports import summary
from ascendsim.sim.findings import Finding
from ascendsim.sim.run import Run


class Result:
    def __init__(self, run: Run) -> None:
        self.run = run

    @property
    def ok(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)

    @property
    def findings(self) -> list[Finding]:
        return self.run.findings

    @property
    def verified(self) -> bool | None:
        return self.run.verified

    @property
    def task_us(self) -> float:
        return self.run.task_us

    @cached_property
    def core_us(self) -> float:
        return summary.core_us(self.run)

    @cached_property
    def busy_us(self) -> dict[str, float]:
        return summary.busy_us(self.run)


class KernelError(Exception):
    """A finding is an error. `result` holds the whole run."""

    result: Result
