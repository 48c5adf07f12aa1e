"""The verdicts of a suite, for a terminal, a pull request (Markdown) and a CI server (JUnit XML)."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ascendsim.benchmark.verdict import Verdict
from ascendsim.reports.text import counted, table

_COLUMNS = ("case", "baseline us", "now us", "change", "verdict")


@dataclass(frozen=True, repr=False)
class BenchReport:
    suite: Path
    baseline: Path
    verdicts: list[Verdict]  # against the baseline as it was before any update
    dropped: list[str]  # in the baseline, but no longer in the suite
    update_asked: bool
    updated: bool

    @property
    def ok(self) -> bool:
        return not self.failures

    @property
    def failures(self) -> list[Verdict]:
        """An update accepts every change but an error."""
        if self.update_asked:
            return [verdict for verdict in self.verdicts if verdict.status in ("error", "unusable")]
        return [verdict for verdict in self.verdicts if not verdict.ok]

    def summary(self) -> str:
        return "\n\n".join([table(self._rows(), "<>>><"), *map(str, self._remarks()), self._conclusion()])

    __repr__ = summary

    def to_json(self) -> dict[str, Any]:
        cases = [asdict(one) | {"ok": one.ok, "change_percent": one.change_percent} for one in self.verdicts]
        return {"ok": self.ok, "baseline": str(self.baseline), "updated": self.updated, "cases": cases}

    def markdown(self) -> str:
        header, *rows = [f"| {' | '.join(map(_escaped, row))} |" for row in self._rows()]
        parts = [f"### ascendsim: {_escaped(self.suite.name)}", _escaped(self._conclusion())]
        parts.append("\n".join([header, "|:--|--:|--:|--:|:--|", *rows]))
        # Indented blocks, since no text can close one early as it can a fence.
        parts += ["\n".join(f"    {line}" for line in str(verdict).splitlines()) for verdict in self._remarks()]
        return "\n\n".join(parts) + "\n"

    def junit(self) -> str:
        unusable = sum(verdict.status == "unusable" for verdict in self.failures)
        counts = {"tests": len(self.verdicts), "failures": len(self.failures) - unusable, "errors": unusable}
        root = ElementTree.Element("testsuites")
        suite = ElementTree.SubElement(root, "testsuite", {k: str(n) for k, n in counts.items()}, name=self.suite.stem)
        for verdict in self.verdicts:
            case = ElementTree.SubElement(
                suite, "testcase", classname=f"ascendsim.{self.suite.stem}", name=verdict.name
            )
            if verdict in self.failures:
                tag = "error" if verdict.status == "unusable" else "failure"
                ElementTree.SubElement(case, tag, type=verdict.status, message=verdict.message).text = str(verdict)
            if verdict.task_us is not None:
                ElementTree.SubElement(case, "system-out").text = f"task_us={verdict.task_us}"
        ElementTree.indent(root)
        text = '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"
        return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", text)  # XML cannot hold these

    def _rows(self) -> Sequence[tuple[str, ...]]:
        def cell(value: float | None, form: str) -> str:
            return "" if value is None else form.format(value)

        return [_COLUMNS] + [
            (
                one.name,
                cell(one.baseline_us, "{:,.2f}"),
                cell(one.task_us, "{:,.2f}"),
                cell(one.change_percent, "{:+.1f}%"),
                "added" if self.updated and one.status == "no baseline" else one.status,
            )
            for one in self.verdicts
        ]

    def _remarks(self) -> list[Verdict]:
        if self.update_asked:  # what an update accepts is still worth seeing
            return [one for one in self.verdicts if one.status not in ("ok", "faster", "no baseline")]
        return [one for one in self.verdicts if one.status != "ok"]

    def _conclusion(self) -> str:
        cases = counted(len(self.verdicts), "case")
        if self.updated:
            return f"Wrote {cases} to {self.baseline}."
        if self.update_asked:
            return f"{self.baseline} is unchanged: a baseline is written only when every case runs without an error."
        dropped = f" The baseline also has {', '.join(self.dropped)}; --update drops them." if self.dropped else ""
        return (f"{len(self.failures)} of {cases} failed." if self.failures else f"{cases} passed.") + dropped


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&#!~$@]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(text.split()))
