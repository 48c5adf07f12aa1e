"""Fit a chip file to your own msprof measurements.

TARGET is a kernel, with the --profile that was measured for it, or a YAML file that lists several such cases.
The fit starts from --hw, and leaves alone what --set gives. Unless --cache says otherwise, a profile from `msprof op`
counts as cold, one launch under `msprof` as first-launch, and several as warm.

examples:
  ascendsim calibrate add -p n=16777216 --profile OPPROF_20260101 --out my_card.yaml
  ascendsim calibrate profiled.yaml --hw 910b4 --fit gm.bandwidth_gbps --out my_card.yaml
"""

import argparse
from pathlib import Path

from ascendsim.commands import FINE, options, output
from ascendsim.models.errors import InputError

_OF_ONE_LAUNCH = "param block_dim cache auto_sync define include input output attr expect reference tiling op op_name"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_target(parser)
    parser.set_defaults(cache=None)
    parser.add_argument("--profile", type=Path, metavar="PATH", help="msprof's CSV file, or the folder that holds it")
    parser.add_argument("--op-name", metavar="NAME", help="which kernel, when the profile has several")
    parser.add_argument("--fit", action="append", default=[], metavar="KEY", help="fit only these numbers")
    parser.add_argument("--out", type=Path, metavar="CHIP.yaml", help="write the chip file")
    output.add_json(parser)


def main(args: argparse.Namespace) -> int:
    from ascendsim.calibration.calibrate import HEADING, Profiled, calibrate, read_cases
    from ascendsim.models import files

    if args.out:
        options.check_out(args.out.parent)
        if args.out.exists() and not (args.out.is_file() and args.out.read_bytes().startswith(HEADING.encode())):
            raise InputError(f"--out {args.out}: exists, and calibrate did not write it; choose another name")
        if args.out.resolve() == Path(args.hw).resolve():
            raise InputError(f"--out {args.out}: the new chip extends this file, so it needs another name")
    run_options = options.run_options(argparse.Namespace(**vars(args) | {"cache": args.cache or "cold"}))
    if args.profile:
        target, params = options.target(args), options.parameters(args)
        cases = [Profiled(args.target, target, params, run_options, args.profile, args.op_name, args.cache)]
    elif Path(args.target).suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"give the measured times of {args.target} with --profile")
    elif given := [name for name in _OF_ONE_LAUNCH.split() if getattr(args, name) not in (None, [])]:
        flag = given[0].replace("_", "-")
        raise InputError(f"--{flag} goes with --profile; in a file of cases, each case gives its own")
    else:
        cases = read_cases(Path(args.target))

    settings = options.pairs("--set", args.set)
    with output.diverted(args.json):
        calibration = calibrate(cases, run_options.chip, args.fit, held=list(settings))
    if args.out:
        files.write_text(args.out, calibration.chip_file(args.hw, settings, args.out.parent))
    if args.json:
        output.print_json(calibration.to_json())
    else:
        print(calibration.summary())
        print(f"Saved; run with --hw {args.out}" if args.out else "--out CHIP.yaml saves the chip.")
    return FINE
