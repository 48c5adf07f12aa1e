"""Show what moved between two saved runs, by pipe and by line.

examples:
  ascendsim run add -p buffers=1 --out out/one
  ascendsim run add -p buffers=2 --out out/two
  ascendsim compare out/one out/two --out out
"""

import argparse
from pathlib import Path

from ascendsim.commands import FINE, options, output

_PICTURE = "comparison.png"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in "AB":
        parser.add_argument(name.lower(), type=Path, metavar=name, help="a folder that `run --out` wrote")
    options.add_out(parser, f"the two timelines on one axis, as {_PICTURE},")
    parser.add_argument("--labels", nargs=2, metavar=("A", "B"), help="what to call the runs (default: their folders)")
    parser.add_argument("--core", type=int, metavar="N", help="the core to draw (default: the one that ends last)")
    parser.add_argument("--window", metavar="FROM:TO", help="the time to draw, in microseconds")
    output.add_json(parser)


def main(args: argparse.Namespace) -> int:
    from ascendsim.comparison import compare
    from ascendsim.models.files import replacing

    options.check_out(args.out)
    window_us = options.window(args.window)
    comparison = compare(args.a, args.b, args.labels or (str(args.a), str(args.b)))
    if args.out:
        picture = comparison.plot(args.core, window_us)
        with replacing(args.out / _PICTURE) as path:
            picture.savefig(path)
    if args.json:
        output.print_json(comparison.to_json())
    else:
        print(comparison.summary() + (f"\n\nSaved {args.out / _PICTURE}" if args.out else ""))
    return FINE
