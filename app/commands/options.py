"""The options that say what to run and how, for every command that takes a TARGET."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascendsim.models.errors import InputError

if TYPE_CHECKING:
    from ascendsim.sim.launch import Options
    from ascendsim.targets import Target


def add_target(parser: argparse.ArgumentParser) -> None:
    """Adds TARGET and its options. Read them with `target`, `parameters` and `run_options`."""
    parser.add_argument(
        "target",
        metavar="TARGET",
        help="a built-in kernel's name, a Python file, a launch file, an Ascend C program or an operator's folder",
    )
    _repeated(parser, "-p", "--param", about="set one of the target's parameters")

    chip = parser.add_argument_group("chip and launch")
    chip.add_argument("--hw", default="910b2", metavar="CHIP", help="a chip's name or a YAML file (default: 910b2)")
    _repeated(chip, "--set", form="KEY=VALUE", about="change a number of the chip, such as gm.bandwidth_gbps=1200")
    chip.add_argument("--block-dim", metavar="N", help="blocks to launch (default: the target's own)")
    chip.add_argument("--cache", default="cold", metavar="MODE", help="cold (the default), warm or first-launch")
    chip.add_argument(
        "--auto-sync", action=argparse.BooleanOptionalAction, help="whether the vendor compiler's syncs are assumed"
    )
    chip.add_argument("--timing-only", action="store_true", help="skip values and checks")
    chip.add_argument("--patience", metavar="SECONDS", help="stop a kernel that copies nothing this long (default: 20)")
    chip.add_argument("--max-instructions", metavar="N", help="stop a kernel that issues more (default: 3e7)")

    add_build(parser.add_argument_group("Ascend C programs and launch files", "A program's own arguments go after --."))

    operator = parser.add_argument_group("operator folders", "A value may hold a parameter, as in 'x=float16[8,{n}]'.")
    _repeated(operator, "--input", form="NAME=TENSOR", about="x.npy, float16[8,1024] or float16[8,1024]:0.5..2")
    _repeated(operator, "--output", form="NAME=TENSOR", about="an output's dtype and shape (default: inferred)")
    _repeated(operator, "--attr", about="set an attribute")
    _repeated(operator, "--expect", form="NAME=FILE", about="the .npy file that an output should match")
    operator.add_argument("--reference", metavar="FILE:FUNCTION", help="a Python function that gives the outputs")
    operator.add_argument("--tolerance", metavar="FLOAT", help="the relative and absolute error allowed in outputs")
    _repeated(operator, "--tiling", form="FIELD=VALUE", about="override a field that the tiling function chose")
    operator.add_argument("--op", metavar="NAME", help="which operator, when the folder defines several")


def add_build(group: Any) -> None:
    _repeated(group, "-D", "--define", form="NAME[=VALUE]", about="define a macro")
    group.add_argument(
        "-I", "--include", action="append", default=[], type=Path, metavar="DIR", help="look for headers"
    )


def _repeated(group: Any, *flags: str, form: str = "NAME=VALUE", about: str) -> None:
    group.add_argument(*flags, action="append", default=[], metavar=form, help=about)


def defines(args: argparse.Namespace) -> dict[str, str]:
    return pairs("-D", (item if "=" in item else f"{item}=1" for item in args.define))


def target(args: argparse.Namespace) -> "Target":
    from ascendsim.targets import Target

    return Target(
        args.target,
        defines=defines(args),
        include_dirs=args.include,
        argv=args.program_arguments,
        inputs=pairs("--input", args.input),
        outputs=pairs("--output", args.output),
        attrs=pairs("--attr", args.attr),
        expect=pairs("--expect", args.expect),
        reference=args.reference,
        tiling=pairs("--tiling", args.tiling),
        op=args.op,
        value_tolerance=None if args.tolerance is None else not_negative("--tolerance", args.tolerance),
    )


def parameters(args: argparse.Namespace) -> dict[str, Any]:
    from ascendsim.models.documents import Text, plain

    return {name: plain(Text(text, quoted=not text)) for name, text in pairs("-p", args.param).items()}


def run_options(args: argparse.Namespace) -> "Options":
    from ascendsim.models.chip import load_chip
    from ascendsim.sim.launch import Options

    block_dim = None if args.block_dim is None else positive(int, "--block-dim", args.block_dim)
    chip = load_chip(args.hw, pairs("--set", args.set))
    return Options(chip, block_dim, args.cache, args.auto_sync, args.timing_only, **limits(args))


def limits(args: argparse.Namespace) -> dict[str, Any]:
    """The fields of `Options` that stop a runaway kernel, where they are given."""
    given = {}
    if args.patience is not None:
        given["patience_s"] = positive(float, "--patience", args.patience)
    if args.max_instructions is not None:
        given["max_instructions"] = positive(int, "--max-instructions", args.max_instructions)
    return given


def positive(kind: type, flag: str, text: str) -> Any:
    from ascendsim.models.documents import build

    value: Any = build(kind, text, "command line", flag)
    if value <= 0:
        raise InputError(f"command line: '{flag}' must be above 0, not {text}")
    return value


def not_negative(flag: str, text: str) -> float:
    from ascendsim.models.documents import build

    if (value := build(float, text, "command line", flag)) < 0:
        raise InputError(f"command line: '{flag}' cannot be negative")
    return value


def pairs(flag: str, items: Iterable[str]) -> dict[str, str]:
    """The NAME=VALUE items of a repeated option."""
    values: dict[str, str] = {}
    for item in items:
        name, equals, value = (part.strip() for part in item.partition("="))
        if not name or not equals:
            raise InputError(f"{flag} takes NAME=VALUE, not '{item}'")
        if name in values:
            raise InputError(f"{flag} {name} is given twice")
        values[name] = value
    return values


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-j", "--jobs", metavar="N", help="runs at once (default: one for each core)")


def jobs(args: argparse.Namespace) -> int | None:
    return None if args.jobs is None else int(positive(int, "--jobs", args.jobs))


def window(text: str | None) -> tuple[float, float] | None:
    from ascendsim.models.documents import build

    if text is None:
        return None
    if text.count(":") != 1:
        raise InputError(f"--window takes FROM:TO in microseconds, such as 10:20, not '{text}'")
    start, end = build(list[float], text.split(":"), "command line", "--window")
    return start, end


def add_out(parser: argparse.ArgumentParser, contents: str) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help=f"save {contents} in this folder")


def check_out(folder: Path | None) -> None:
    """Refuses an unusable --out before the work is done, and not after."""
    if folder is not None:
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not existing.is_dir():
            raise InputError(f"--out {folder}: {existing} is a file, not a folder")
