"""What a run gives back."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.errors import InputError
from ascendsim.models.files import replacing
from ascendsim.reports import saved, text
from ascendsim.reports.lines import LineCost, line_costs
from ascendsim.reports.slices import Slices, make_slices
from ascendsim.reports.sources import Sources, read_sources
from ascendsim.reports.summary import Summary, summarise
from ascendsim.sim.findings import Finding
from ascendsim.sim.run import Run

if TYPE_CHECKING:
    import pandas as pd

    from ascendsim.explain import Explanation
    from ascendsim.reports.pictures.style import Picture


class Result:
    """A finished run. Its figures, tables and pictures are worked out when they are first asked for."""

    def __init__(self, run: Run, sources: Sources | None = None) -> None:
        self.run = run
        # Read now, so that the reports show the source that ran, even if it is edited afterwards.
        self.sources = read_sources(run) if sources is None else sources
        self.explanation: Explanation | None = None  # once there is one, the HTML report shows its advice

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
    def outputs(self) -> dict[str, Array]:
        return self.run.outputs

    @property
    def task_us(self) -> float:
        return self.run.task_us

    @property
    def core_us(self) -> float:
        return self.figures.core_us

    @property
    def busy_us(self) -> dict[str, float]:
        return self.figures.busy_us

    @property
    def bound(self) -> str:
        return self.figures.bound

    @cached_property
    def figures(self) -> Summary:
        return summarise(self.run)

    @cached_property
    def line_costs(self) -> list[LineCost]:
        """Time by source line, busiest first."""
        return line_costs(self.run, self.sources)

    @cached_property
    def slices(self) -> Slices:
        """What the timelines draw."""
        return make_slices(self.run)

    @cached_property
    def trace(self) -> "pd.DataFrame":
        from ascendsim.reports.table import trace_table

        return trace_table(self.run)

    def summary(self) -> str:
        """The terminal report, with the findings."""
        return text.summary_text(self.run, self.figures, self.sources)

    def to_json(self) -> dict[str, Any]:
        run, figures = self.run, self.figures
        return {
            "name": run.name,
            "hw": run.chip.name,
            "block_dim": run.block_dim,
            "cache": run.cache,
            "ok": self.ok,
            "completed": run.completed,
            "verified": self.verified,
            "task_us": float(self.task_us),
            "core_us": self.core_us,
            "busy_us": self.busy_us,
            "bound": self.bound,
            "limit": {
                "resource": figures.busiest,
                "utilisation": figures.utilisation(figures.busiest),
                "task_us": figures.limit_us,
            },
            "launch_us": figures.launch_us,
            "gm_gbps": figures.gm_gbps,
            "read_bytes": figures.read_bytes,
            "written_bytes": figures.written_bytes,
            "copy_hidden": figures.copy_hidden,
            "compute_hidden": figures.compute_hidden,
            "instructions": run.trace.op.size,
            "findings": [finding.to_json() for finding in self.findings],
        }

    def explain(self) -> "Explanation":
        """The critical path, the hottest lines, and advice with simulated gains."""
        from ascendsim.explain import explain

        return self.explanation or explain(self)

    def plot(self, cores: Iterable[int] | None = None, window_us: tuple[float, float] | None = None) -> "Picture":
        """The timeline, as a matplotlib figure. By default it shows few enough cores and tiles to be read."""
        from ascendsim.reports.pictures.timeline import timeline

        return timeline(self.run, self.figures, self.slices, cores, window_us)

    def save(
        self,
        folder: str | os.PathLike[str],
        cores: Iterable[int] | None = None,
        window_us: tuple[float, float] | None = None,
    ) -> list[Path]:
        """Write the run, its reports and its outputs. An earlier result is replaced only once all are written."""
        from ascendsim.reports.exports import chrome_trace, profiler
        from ascendsim.reports.html.page import write_page

        folder, run = Path(folder), self.run
        advice = self.explanation.advice if self.explanation else None
        writers: dict[str, Callable[[Path], object]] = {
            "result.json": lambda path: path.write_text(json.dumps(self.to_json(), indent=2) + "\n"),
            "timeline.png": self.plot(cores, window_us).savefig,
            "report.html": lambda path: write_page(
                path, run, self.figures, self.sources, self.line_costs, self.slices, advice
            ),
            "trace.json": partial(chrome_trace.write_chrome_trace, run=run),
            "OpBasicInfo.csv": partial(profiler.write_basic_info, run=run),
            "PipeUtilization.csv": partial(profiler.write_pipe_utilization, run=run),
            **{file: partial(np.save, arr=run.outputs[name]) for name, file in saved.output_files(run).items()},
        }
        earlier = saved.files_of_earlier_runs(folder)
        files = sorted({saved.RUN_FILE, *writers, *earlier})
        writers[saved.RUN_FILE] = lambda path: saved.write_run(path, run, self.sources, files)
        for name in writers:
            if name not in earlier and (folder / name).exists():
                raise InputError(f"{folder / name}: is not from a saved run, and would be lost; choose another folder")
        with ExitStack() as renames:
            for name, write in writers.items():
                write(renames.enter_context(replacing(folder / name)))
        return [folder / name for name in writers]

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "Result":
        """A run that `save` or `--out` wrote."""
        return cls(*saved.read_run(Path(folder)))

    def _repr_html_(self) -> str:
        from ascendsim.reports.html.notebook import picture_with_text

        return picture_with_text(self.summary(), self.plot())

    def __repr__(self) -> str:
        state = f"{self.task_us:,.2f} us, bound by {self.bound}" if self.run.completed else "did not finish"
        return f"<Result of {text.title(self.run)}: {state}{'' if self.ok else ', with errors'}>"


class KernelError(Exception):
    """A finding is an error. `result` holds the whole run."""

    result: Result
