"""Writing files so that a failure never destroys the earlier version."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path of the same name, which takes the place of `path` if the block ends well."""
    path = Path(os.path.realpath(path))  # write through a link, not over it
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".ascendsim-") as scratch:
        yield Path(scratch, path.name)
        Path(scratch, path.name).replace(path)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
