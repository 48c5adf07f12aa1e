"""The reference tables of docs/api.md. Run this module on that page to bring them up to date."""

import functools
import sys
from collections import defaultdict
from pathlib import Path

from ascendsim.models.files import write_text
from ascendsim.models.isa.call import spelled
from ascendsim.models.isa.signature import python_name
from ascendsim.models.isa.table import ROWS, Form, Row
from ascendsim.models.isa.unmodelled import UNMODELLED

MARKER = "<!-- The rest is generated: python -m ascendsim.models.isa.reference docs/api.md -->\n"
_SECTIONS = {
    "elementwise": "Arithmetic and logic",
    "casts": "Conversions",
    "compare": "Comparing and selecting",
    "reductions": "Reductions",
    "gathers": "Filling and gathering",
    "transposes": "Transposes",
    "sorting": "Sorting",
    "copies": "Copies",
    "layouts": "Copies",
    "state": "Masks and modes",
    "sync": "Synchronisation and caches",
}


def basic_forms() -> list[Form]:
    """All but the high-level library's, which has a page of its own."""
    forms = (form for row in dict.fromkeys(ROWS.values()) for form in row.forms)
    return [form for form in forms if _module(form) in (*_SECTIONS, "intrinsics")]


def tables() -> str:
    sections: dict[str, dict[Row, list[Form]]] = {title: defaultdict(list) for title in _SECTIONS.values()}
    intrinsics = []
    for form in basic_forms():
        if form.row.name.islower():
            intrinsics.append(form.row.name)
        else:
            sections[_SECTIONS[_module(form)]][form.row].append(form)
    lines = []
    for title, rows in sections.items():
        lines += [
            "",
            f"## {title}",
            "",
            "| Ascend C | Python | Types | Arguments; template values |",
            "|---|---|---|---|",
        ]
        lines += [_line(row, forms) for row, forms in rows.items()]
    lines += ["", "## Intrinsics", "", "These take raw pointers, and the mask as it stands.", "", _listed(intrinsics)]
    lines += ["", "## Refused when reached", "", "| Calls | Each one |", "|---|---|"]
    for reason in dict.fromkeys(UNMODELLED.values()):
        lines.append(f"| {_listed([name for name, why in UNMODELLED.items() if why == reason])} | {reason} |")
    return "\n".join(lines) + "\n"


def _module(form: Form) -> str:
    builder = form.builder.func if isinstance(form.builder, functools.partial) else form.builder
    return builder.__module__.removeprefix("ascendsim.models.isa.")


def _line(row: Row, forms: list[Form]) -> str:
    arguments = "<br>".join(dict.fromkeys(map(_arguments, forms)))
    return f"| {_listed(list(row.names))} | `{python_name(row.name)}` | {spelled(row.dtypes)} | {arguments} |"


def _arguments(form: Form) -> str:
    """Structs go by their types, which say more than their names."""
    inputs = zip(form.signature.inputs, form.names, strict=True)
    words = [one.type if one.type.endswith(("Params", "Info", "Full", "Ext")) else name for one, name in inputs]
    passed = sum(not one.is_output for one in form.signature.parameters)
    return "; ".join(filter(None, (", ".join(words[:passed]), ", ".join(words[passed:])))) or "none"


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def updated(page: str) -> str:
    return page.partition(MARKER)[0] + MARKER + tables()


if __name__ == "__main__":
    _page = Path(sys.argv[1])
    write_text(_page, updated(_page.read_text(encoding="utf-8")))
