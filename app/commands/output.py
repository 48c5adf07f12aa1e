"""Standard output under `--json`: one JSON value and nothing else."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

_STDOUT, _STDERR = 1, 2


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON value, and nothing else")


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def complain(message: str) -> None:
    print(f"ascendsim: {message}", file=sys.stderr)


@contextmanager
def diverted(to_stderr: bool) -> Iterator[None]:
    """Sends whatever the user's code prints, here or in a child process, to standard error."""
    if not to_stderr:
        yield
        return
    sys.stdout.flush()
    kept = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, _STDOUT)
        os.close(kept)
