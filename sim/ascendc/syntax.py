"""The little of C++ that we read ourselves, in preprocessed text: kernel entries and <<<...>>> launches.

Every rewrite keeps each line where it was.
"""

import re
from typing import NamedTuple

_OPAQUE = re.compile(
    r"""^\#.*|R"(\w*)\((?s:.*?)\)\1"|"(?:[^"\\\n]|\\.)*"|(?<![0-9a-fA-F])'(?:[^'\\\n]|\\.){1,10}'""", re.MULTILINE
)
_SCOPES = re.compile(r"namespace\s+([\w:]+)\s*\{|[{}]")
_KEYWORDS = re.compile(r"\b(?:__global__|__cube__|__mix__\s*\([^()]*\))")
_DECLARATOR = re.compile(r"\b(?!__)([A-Za-z_]\w*)\s*(?:<[^(){};]*>\s*)?\(")
_PAIRS = {"(": ")", "[": "]", "{": "}", "<": ">"}


class Entry(NamedTuple):
    name: str
    prefix: str  # what goes before the name to call it: its namespaces, and any renaming
    parameters: list[tuple[str, str]]  # type and name
    is_template: bool


def masked(text: str) -> str:
    """The same text with literals and line markers blanked, so that nothing in them is taken for code."""
    return _OPAQUE.sub(lambda match: " " * len(match[0]), text)


def defines_main(text: str) -> bool:
    return re.search(r"\bmain\s*\([^;]*\)\s*(?:try\s*)?\{", masked(text)) is not None


def rewrite(text: str, rename: bool) -> tuple[str, list[Entry]]:
    """Standard C++, and the entries that it defines.

    With `rename`, entries get a prefix, since many are named after a function of the C library.
    """
    code = masked(text)
    launches = _launch_edits(text, code, drop=rename)
    edits = launches + [(word.start(), word.end(), "\n" * word[0].count("\n")) for word in _KEYWORDS.finditer(code)]
    entries: dict[tuple[str, bool], Entry] = {}
    for keyword in re.finditer(r"\b__global__\b", code):
        declarator = _DECLARATOR.search(code, keyword.end(), keyword.end() + 2000)
        while declarator and not re.search(r"\bvoid\b", code[max(keyword.start() - 16, 0) : declarator.start()]):
            declarator = _DECLARATOR.search(code, declarator.end(), keyword.end() + 2000)
        close = _closing(code, declarator.end() - 1) if declarator else None
        if declarator is None or close is None:
            continue
        head = code[max(code.rfind(mark, 0, keyword.start()) for mark in ";{}") + 1 : declarator.start()]
        name, is_template = declarator[1], re.search(r"\btemplate\b", head) is not None
        # A source may have a template and a plain entry of one name, and the address of either must be unambiguous.
        renaming = f"ascendsim_{'template_' * is_template}" if rename else ""
        edits.append((declarator.start(), declarator.start(), renaming))
        if body := re.compile(r"\s*\{").match(code, close + 1):
            if kind := re.search(r"__cube__|__mix__\s*\(\s*[1-9][^()]*\)", head):
                edits.append(
                    (body.end(), body.end(), f'ascendsim::record("TaskType", "{"".join(kind[0].split())}", true);')
                )
            prefix = _namespace(code, keyword.start()) + renaming
            entries[name, is_template] = Entry(name, prefix, _parameters(code[declarator.end() : close]), is_template)
    pieces, done = [], 0
    for start, end, replacement in sorted(edits):
        if start >= done:
            pieces += [text[done:start], replacement]
            done = end
    return "".join([*pieces, text[done:]]), list(entries.values())


def _launch_edits(text: str, code: str, drop: bool) -> list[tuple[int, int, str]]:
    """With `drop` the host code never runs, and its launches may not even be valid, so they call nothing."""
    edits = []
    for opening in re.finditer(r"<<<", code):
        start, close = _callee_start(code, opening.start()), _chevrons_end(code, opening.end())
        name = " ".join(code[start : opening.start()].split())
        if close is None or not name or name.endswith("operator"):
            continue
        call = f'ascendsim::chevrons("{name}", [&](auto&... ascendsim_arguments) {{ '
        if drop:
            edits.append((start, opening.start(), "\n" * code.count("\n", start, opening.start()) + "[](auto&...) {}"))
        edits += [
            (start, start, call),
            (opening.start(), opening.end(), "(ascendsim_arguments...); }, "),
            (close, close + 3, ")"),
        ]
    return edits


def _callee_start(code: str, end: int) -> int:
    """Steps back over a qualified name and its template arguments, or over one in parentheses."""
    at = end
    while True:
        while at and code[at - 1].isspace():
            at -= 1
        if at and code[at - 1] in ">)":
            is_template, depth, nested = code[at - 1] == ">", 0, 0
            while at and code[at - 1] not in ";{}":
                at -= 1
                nested += (code[at] == ")") - (code[at] == "(")
                depth += 0 if nested else (code[at] == ">") - (code[at] == "<")
                if not nested and depth <= 0:
                    break
            if not is_template:
                return at
            while at and code[at - 1].isspace():
                at -= 1
        while at and (code[at - 1].isalnum() or code[at - 1] == "_"):
            at -= 1
        if code[max(at - 2, 0) : at] != "::":
            return at
        at -= 2
        if not at or not (code[at - 1].isalnum() or code[at - 1] in "_>"):
            return at


def _chevrons_end(code: str, at: int) -> int | None:
    depth = 0
    for mark in re.compile(r">>>(?!>)|[();]").finditer(code, at):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if mark[0] == ";" or depth < 0:
            return None
        if mark[0] == ">>>" and not depth:
            return mark.start()
    return None


def _closing(code: str, opening: int) -> int | None:
    depth = 0
    for mark in re.compile(r"[();]").finditer(code, opening):
        depth += 1 if mark[0] == "(" else -1
        if not depth:
            return mark.start() if mark[0] == ")" else None
    return None


def _namespace(code: str, end: int) -> str:
    scopes: list[str | None] = []
    for mark in _SCOPES.finditer(code, 0, end):
        scopes = scopes[:-1] if mark[0] == "}" else [*scopes, mark[1]]
    return "".join(f"{name}::" for name in scopes if name)


def _parameters(text: str) -> list[tuple[str, str]]:
    items, depth = [""], 0
    for letter in text:
        depth += (letter in _PAIRS) - (letter in _PAIRS.values())
        if letter == "," and not depth:
            items.append("")
        else:
            items[-1] += letter
    found = []
    for number, item in enumerate(" ".join(item.partition("=")[0].split()) for item in items):
        named = re.fullmatch(r"(.*[\s*&])(\w+)", item)
        if item not in ("", "void"):
            found.append((named[1].strip(), named[2]) if named else (item, f"argument{number}"))
    return found
