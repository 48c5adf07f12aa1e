"""Show the model's predictions beside published measurements from real chips.

examples:
  ascendsim validate --out out/validation
  ascendsim validate --quick
  ascendsim validate -k warm_relu -k 'add_flat_48c.c[34]' --json
"""

import argparse

from ascendsim.commands import FINE, options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-k", "--case", action="append", default=[], metavar="PATTERN", help="run only these kernels")
    parser.add_argument("--quick", action="store_true", help="extrapolate long kernels from two short runs")
    options.add_out(parser, "the scatter plot and the figures")
    options.add_jobs(parser)
    output.add_json(parser)


def main(args: argparse.Namespace) -> int:
    import json

    from ascendsim.calibration.validation import validate
    from ascendsim.models import files

    options.check_out(args.out)
    validation = validate(args.case, args.quick, options.jobs(args))
    if args.out:
        files.write_text(args.out / "validation.json", json.dumps(validation.to_json(), indent=2) + "\n")
        with files.replacing(args.out / "validation.png") as path:
            validation.plot().savefig(path)
    if args.json:
        output.print_json(validation.to_json())
    else:
        print(validation.summary())
        print(f"Saved in {args.out}" if args.out else "--out DIR saves the scatter plot.")
    return FINE
