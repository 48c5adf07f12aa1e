"""Run a target over a grid of parameters, block counts and chips, and find the best point.

-p, --block-dim, --hw and --set each take several values: a list such as 1024,4096, or a range such as 1..64,
0..4096:256 or 256..16384:x2. Every point is timed, and the winner at each problem size is run again with values and
checks. With --timing-only, only the best of all is.

examples:
  ascendsim sweep add -p tile=512..16384:x2 -p buffers=1,2 --out out/tiles
  ascendsim sweep launch.yaml --block-dim 8,24,48 --set gm.bandwidth_gbps=800,1600
  ascendsim sweep launch.yaml -p n=1..300 -p tile=64,128 --check
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ascendsim.commands import FAILED, FINE, INTERRUPTED, options, output
from ascendsim.models.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_target(parser)
    parser.add_argument("--check", action="store_true", help="check every point, and exit with 1 if any fails")
    options.add_jobs(parser)
    parser.add_argument("--dask", metavar="ADDRESS", help="run on the Dask cluster that has this scheduler")
    options.add_out(parser, "sweep.csv, sweep.json and sweep.png")
    output.add_json(parser)


def main(args: argparse.Namespace) -> int:
    from ascendsim.sweeps.grid import parse_values
    from ascendsim.sweeps.results import JOURNAL
    from ascendsim.sweeps.search import sweep

    if args.check and args.timing_only:
        raise InputError("--check and --timing-only ask for opposite things")
    options.check_out(args.out)
    with output.diverted(args.json), _executor(args.dask) as executor:
        found = sweep(
            options.target(args),
            {name: parse_values(text) for name, text in options.pairs("-p", args.param).items()},
            block_dim=None if args.block_dim is None else parse_values(args.block_dim),
            hw=[name.strip() for name in args.hw.split(",")],
            settings={key: parse_values(text) for key, text in options.pairs("--set", args.set).items()},
            cache=args.cache,
            auto_sync=args.auto_sync,
            check="all" if args.check else "best" if args.timing_only else "winners",
            out=args.out,
            executor=executor,
            jobs=options.jobs(args),
            **options.limits(args),
        )
    if args.json:
        output.print_json(found.to_json())
    else:
        print(found.summary())
    if found.interrupted:
        kept = f"; the finished points are in {args.out / JOURNAL}" if args.out and found.points else ""
        output.complain(f"interrupted{kept}")
        return INTERRUPTED
    if args.out and not args.json:
        print(f"Saved in {args.out}")
    return FINE if found.ok and not (args.check and found.smallest_failure) else FAILED


@contextmanager
def _executor(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--dask needs Dask; install it with: pip install 'ascendsim[dask]'") from None
    try:
        client = Client(address)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"--dask {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
