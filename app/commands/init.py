"""Write a first launch file for an Ascend C kernel, from its entry's signature.

examples:
  ascendsim init kernel.cpp
  ascendsim init kernel.cpp --entry 'add<half>' -D TILE=256 -I include -o launches/add.yaml
"""

import argparse
import shlex
from pathlib import Path

from ascendsim.commands import FINE, options
from ascendsim.models.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE")
    parser.add_argument("--entry", metavar="NAME", help="which __global__ function, with any template arguments")
    options.add_build(parser)
    parser.add_argument("-o", "--out", type=Path, metavar="FILE", help="where to write (default: beside the source)")


def main(args: argparse.Namespace) -> int:
    from ascendsim.launch_file.template import template
    from ascendsim.models import files
    from ascendsim.sim.ascendc.kernel import load

    if args.source.is_dir():
        raise InputError(f"{args.source} is a folder; an operator's folder runs as it is, with 'ascendsim run'")
    path = args.out or args.source.with_suffix(".yaml")
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{path}: a launch file's name ends in .yaml")
    if path.exists():
        raise InputError(f"{path} already exists; remove it, or name another file with -o")
    defines = options.defines(args)
    kernel = load(args.source, args.entry, defines, args.include)
    files.write_text(path, template(kernel, args.entry, defines, args.include, path.parent))
    print(f"Wrote {path}. Check its guesses, then: ascendsim run {shlex.quote(str(path))}")
    return FINE
