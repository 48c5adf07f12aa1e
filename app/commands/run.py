"""Simulate a kernel: check its values and its safety, and time it.

examples:
  ascendsim run add -p tile=8192 -p buffers=1 --out out/add
  ascendsim run my_kernel.py
  ascendsim run launch.yaml --hw 910b4 --json
  ascendsim run program.asc -D TILE=256 -- its own arguments
  ascendsim run path/to/operator --input 'x=float16[8,4096]' --attr eps=1e-5
"""

import argparse
from typing import Any

from ascendsim.commands import FAILED, FINE, options, output
from ascendsim.models.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_target(parser)
    options.add_out(parser, "the timeline, the report, the trace and the output tensors")
    parser.add_argument("--cores", metavar="0,5", help="the cores that the saved timeline shows")
    parser.add_argument("--window", metavar="FROM:TO", help="the microseconds that it shows")
    output.add_json(parser)


def main(args: argparse.Namespace) -> int:
    options.check_out(args.out)
    view = _view(args)
    with output.diverted(args.json):
        outcome = options.target(args).run(options.parameters(args), options.run_options(args))
        print(outcome.printed, end="")
    if not args.json:
        print(outcome.summary())
    if args.out:
        outcome.save(args.out, **view)
    if args.json:
        output.print_json(outcome.to_json())
    elif args.out:
        print(f"Saved in {args.out}")
    return outcome.exit_status or (FINE if outcome.ok else FAILED)


def _view(args: argparse.Namespace) -> dict[str, Any]:
    from ascendsim.models.documents import build

    view: dict[str, Any] = {}
    if args.cores is not None:
        view["cores"] = build(list[int], args.cores.split(","), "command line", "--cores")
    if args.window is not None:
        view["window_us"] = options.window(args.window)
    if view and not args.out:
        raise InputError("--cores and --window choose what the timeline shows, so they need --out")
    return view
