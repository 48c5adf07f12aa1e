"""The `ascendsim` command: picks a module of `commands`, and turns whatever goes wrong into an exit status."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from ascendsim.commands import BROKEN_PIPE, COMMANDS, INTERRUPTED, UNUSABLE_INPUT
from ascendsim.commands.output import complain, print_json
from ascendsim.models.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # The simulator does no linear algebra, and a pool of idle BLAS threads doubles the cost of importing numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    args = argparse.Namespace()
    try:
        args = parse(sys.argv[1:] if argv is None else list(argv))
        status: int = args.main(args)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        return BROKEN_PIPE
    except Exception as error:
        if os.environ.get("ASCENDSIM_TRACEBACK"):
            raise
        message = _describe(error)
    complain(message)
    if getattr(args, "json", False):
        print_json({"ok": False, "error": message})
    return UNUSABLE_INPUT


def parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="ascendsim",
        description="Simulate and check a kernel for a Huawei Ascend AI core.",
        epilog="Exit status: 0 fine; 1 the kernel has an error, or a benchmark regressed; 2 the input is unusable.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"ascendsim.commands.{name}")
        about = module.__doc__ or ""
        command = commands.add_parser(
            name, help=about.partition("\n")[0], description=about, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        module.add_arguments(command)
        command.set_defaults(main=module.main)
    # What follows `--` belongs to the user's program.
    own = argv[: argv.index("--")] if "--" in argv else argv
    args = parser.parse_args(own)
    args.program_arguments = argv[len(own) + 1 :]
    if args.program_arguments and not hasattr(args, "target"):
        parser.error("this command takes no arguments after --")
    return args


class _Version(argparse.Action):
    """Looks the version up only when asked, since that takes as long as all the rest of `--help`."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"ascendsim {version('ascendsim')}")
        parser.exit()


def _describe(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return f"out of memory{f': {error}' if str(error) else ''}"
    return f"internal error: {type(error).__name__}: {error}\nPlease report it; ASCENDSIM_TRACEBACK=1 shows where."
