"""A launch file's parameters, and the text and numbers that are worked out from them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ascendsim.models import documents
from ascendsim.models.chip import Chip
from ascendsim.models.documents import Text
from ascendsim.models.errors import InputError
from ascendsim.parameters import check_names, like
from ascendsim.sim.operator import expressions, specs

_WORDS = ("true", "false", "inf", "-inf", "nan")


class Scope:
    def __init__(self, path: Path, defaults: Mapping[str, Text], params: Mapping[str, Any], chip: Chip) -> None:
        check_names(path, params, defaults)
        self.folder = path.parent
        self.names: dict[str, Any] = {"vector_cores": chip.vector_cores, "ub_bytes": chip.ub_bytes}
        for name, text in defaults.items():
            with at(text, f"parameters.{name}"):
                if not name.isidentifier():
                    raise InputError("a parameter's name is made of letters, digits and underscores")
                default = documents.plain(Text(self.text(text)))
            value = like(default, params.get(name, default), path, name)
            self.names[name] = int(value) if isinstance(value, bool) else value  # C++ has no True

    def text(self, text: Text) -> str:
        """With each {expression} replaced by its value."""
        return str(specs.Reader(self.names, self.folder, 0).fill(text))

    def path(self, text: Text) -> Path:
        return self.folder / self.text(text)

    def number(self, text: Text) -> Any:
        """A number or an expression, ready for `specs.convert`."""
        filled = " ".join(self.text(text).split())
        word = filled.lower().replace(".inf", "inf").replace(".nan", "nan")
        if word in _WORDS or documents.number(filled) is not None:
            return word
        return expressions.evaluate(filled, self.names)

    def whole(self, text: Text) -> int:
        return specs.whole(self.number(text))


class _Placed(InputError):
    """Already names its place."""


@contextmanager
def at(text: object, key: str) -> Iterator[None]:
    """Puts the place of `text` before an error's message, unless an inner block has given a more exact one."""
    try:
        yield
    except _Placed:
        raise
    except InputError as error:
        raise _Placed(f"{getattr(text, 'place', text)}: '{key}': {error}") from None
