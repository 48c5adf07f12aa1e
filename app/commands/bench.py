"""Compare a suite's simulated times with its committed baseline.

Exits with 1 on a slowdown, an error, a new finding or a case without a baseline, and says which pipe and line grew.
The baseline of suite.yaml is suite.baseline.yaml, beside it.

examples:
  ascendsim bench suite.yaml --update
  ascendsim bench suite.yaml --markdown out/bench.md --junit out/bench.xml
"""

import argparse
from pathlib import Path

from ascendsim.commands import FAILED, FINE, UNUSABLE_INPUT, options, output
from ascendsim.models.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", type=Path, metavar="SUITE.yaml")
    parser.add_argument("--update", action="store_true", help="rewrite the baseline")
    parser.add_argument("-k", "--case", action="append", default=[], metavar="PATTERN", help="run only these cases")
    parser.add_argument("--tolerance", metavar="PERCENT", help="the slowdown allowed (default: the suite's, or 1)")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="write a summary for a pull request")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="write JUnit XML")
    options.add_jobs(parser)
    output.add_json(parser)


def main(args: argparse.Namespace) -> int:
    from ascendsim.benchmark.gate import bench
    from ascendsim.models import files

    tolerance = (
        None if args.tolerance is None else options.not_negative("--tolerance", args.tolerance.removesuffix("%"))
    )
    for flag, path in (("--markdown", args.markdown), ("--junit", args.junit)):
        if path and (path.is_dir() or path.suffix.lower() in (".yaml", ".yml")):
            raise InputError(f"{flag} {path}: a report must not replace a folder, a suite or a baseline")
    with output.diverted(args.json):
        report = bench(
            args.suite, update=args.update, cases=args.case, tolerance_percent=tolerance, jobs=options.jobs(args)
        )
    if args.markdown:
        files.write_text(args.markdown, report.markdown())
    if args.junit:
        files.write_text(args.junit, report.junit())
    if args.json:
        output.print_json(report.to_json())
    else:
        print(report.summary())
    unusable = [verdict for verdict in report.verdicts if verdict.status == "unusable"]
    if unusable:
        output.complain(unusable[0].causes[0])
    return UNUSABLE_INPUT if unusable else FINE if report.ok else FAILED
