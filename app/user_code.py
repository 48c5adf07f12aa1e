"""Python files of the user's: kernels and reference functions. What they raise is reported at their own line."""

import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ascendsim.models.errors import InputError, suggest


def function(reference: str, base: Path = Path()) -> Callable[..., Any]:
    """The function that 'file.py:name' names. It too reports errors at its own line."""
    file, _, name = reference.rpartition(":")
    if not file or not name.strip().isidentifier():
        raise InputError(f"'{reference}' must name a file and a function in it, as in reference.py:expected")
    path = base / file.strip()
    with running(path):
        return running(path)(find(path, name.strip()))


def find(path: Path, name: str) -> Callable[..., Any]:
    """Executes the file afresh, so that an edit is never missed. Call it inside `running`."""
    if not path.is_file():
        raise InputError(f"{path}: no such Python file")
    functions = {key: item for key, item in runpy.run_path(str(path)).items() if callable(item)}
    if name not in functions:
        raise InputError(f"{path}: there is no function '{name}'; {suggest(name, functions)}")
    found: Callable[..., Any] = functions[name]
    return found


@contextmanager
def running(path: Path) -> Iterator[None]:
    """Lets the file import its neighbours, as a script can, and turns its exceptions into `InputError`."""
    folder, known = path.absolute().parent, set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    except SyntaxError as error:
        raise InputError(f"{error.filename or path}:{error.lineno or 1}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        lines = [
            line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == str(path)
        ]
        if not lines or (isinstance(error, InputError) and str(error).startswith(str(path))):
            raise
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{path}:{lines[-1]}: {cause}") from error
    finally:
        sys.path.remove(str(folder))
        # Another folder may have neighbours of the same names.
        for name in sys.modules.keys() - known:
            home = folder / name.partition(".")[0]
            file = Path(getattr(sys.modules[name], "__file__", None) or "/")
            if file == home.with_suffix(".py") or file.is_relative_to(home):
                del sys.modules[name]
