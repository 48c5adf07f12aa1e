"""Simulate a kernel: check its values and its safety, and time it.

examples:
  ascendsim run add -p tile=8192 -p buffers=1 --out out/add
  ascendsim run my_kernel.py
  ascendsim run launch.yaml --hw 910b4 --json
  ascendsim run program.asc -D TILE=256 -- its own arguments
  ascendsim run path/to/operator --input 'x=float16[8,4096]' --attr eps=1e-5
"""

import argparse

from ascendsim.commands import FAILED, FINE, options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_target(parser)
    options.add_out(parser, "the timeline, the report, the trace and the output tensors")
    output.add_json(parser)


def main(args: argparse.Namespace) -> int:
    options.check_out(args.out)
    with output.diverted(args.json):
        outcome = options.target(args).run(options.parameters(args), options.run_options(args))
        print(outcome.printed, end="")
    if not args.json:
        print(outcome.summary())
    if args.out:
        outcome.save(args.out)
    if args.json:
        output.print_json(outcome.to_json())
    elif args.out:
        print(f"Saved in {args.out}")
    return outcome.exit_status or (FINE if outcome.ok else FAILED)
