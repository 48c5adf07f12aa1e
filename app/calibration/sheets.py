"""The profiler's CSV files, as it writes them or as a spreadsheet saves them again."""

import csv
import io
import itertools
import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ascendsim.models import documents
from ascendsim.models.errors import InputError

MAX_FILE_BYTES = 256 << 20
_MAX_TITLE_LINES = 50
_MISSING = ("", "na", "n/a", "#n/a", "-")
# Numbers whose decimal mark cannot be a separator of thousands.
_PLAIN_DECIMAL = r"(0|\d{{4,}}|\d+[{other} ]\d{{3}}){mark}\d+|\d+{mark}(\d\d?|\d{{4,}})"


class Row(NamedTuple):
    place: str
    cells: dict[str, str]  # by column, as `column_key` spells it
    decimal_mark: str | None  # None if the file does not show which it uses

    def text(self, *columns: str) -> str:
        """The first of these columns that the file has."""
        return next((self.cells[key] for key in map(column_key, columns) if key in self.cells), "")

    def number(self, *columns: str) -> float | None:
        text = self.text(*columns)
        if text.lower() in _MISSING:
            return None
        subject = f"{self.place}: '{columns[0]}' is '{text}'"
        if self.decimal_mark is None and "," in text:
            raise InputError(f"{subject}, where the comma may mark decimals or thousands; write it with a point")
        mark = self.decimal_mark or "."
        digits = re.sub(rf"(?<=\d)(?!{re.escape(mark)})[.,'\s](?=\d{{3}}(\D|$))", "", text)
        value = documents.number(digits.replace(mark, "."))
        if value is None or not 0 <= value < 1e15:
            raise InputError(f"{subject}, but must be a number that is not negative")
        return float(value)


def column_key(name: str) -> str:
    """Only letters and digits count, since spreadsheets and people change the rest."""
    return re.sub(r"[\W_]", "", name.casefold().replace("\N{GREEK SMALL LETTER MU}", "u"))


def read_sheet(path: Path, wanted: Collection[str]) -> list[Row]:
    """The rows under the first line that has one of the `wanted` columns."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB; keep only the kernel's rows")
    stream = io.StringIO(content.decode(json.detect_encoding(content), errors="replace"), newline=None)
    lines = enumerate(itertools.islice(stream, _MAX_TITLE_LINES), 1)
    headers = (pair for pair in lines if any(column_key(name) in column_key(pair[1]) for name in wanted))
    header_at, line = next(headers, (0, ""))
    if not header_at:
        raise InputError(f"{path}: has no column '{next(iter(wanted))}'; give a CSV file that msprof wrote")

    delimiter = max(",;\t|", key=line.count)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    rows = {}
    try:
        header = [column_key(name) for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
        for cells in reader:
            place = f"{path}:{header_at + reader.line_num}"
            cells = [cell.strip().removeprefix("'") for cell in cells]
            if not any(cells) or cells[0].startswith("#") or list(map(column_key, cells)) == header:
                continue
            if any(cells[len(header) :]) or any(header[len(cells) :]):
                raise InputError(f"{place}: has {len(cells)} cells, but there are {len(header)} columns")
            rows[place] = dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise InputError(f"{path}:{header_at + reader.line_num}: {error}") from None
    mark = _decimal_mark(path, rows.values(), delimiter)
    return [Row(place, cells, mark) for place, cells in rows.items()]


def _decimal_mark(path: Path, rows: Collection[dict[str, str]], delimiter: str) -> str | None:
    times = {cell for row in rows for column, cell in row.items() if column.endswith(("us", "ratio"))}
    shown = [
        mark
        for mark, other in (".,", ",.")
        if any(map(re.compile(_PLAIN_DECIMAL.format(mark=re.escape(mark), other=other)).fullmatch, times))
    ]
    if len(shown) > 1:
        raise InputError(f"{path}: some numbers have a decimal point and some a decimal comma; use one of them")
    # A spreadsheet separates with semicolons where the comma is the decimal mark.
    return shown[0] if shown else "," if delimiter == ";" and any("," in time for time in times) else None
