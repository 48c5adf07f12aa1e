"""Make a project's `#include` lines resolve as they do in the vendor's build, without copying its files.

That build has the toolkit's headers, puts the repository's shared folders on the path, and stages every op_kernel/
side by side under its operator's name. Here each include that does not resolve on its own gets a one-line header that
forwards to the real file or to our stand-in, so messages and findings still point at the user's own files.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from ascendsim.sim.ascendc import toolchain
from ascendsim.sim.operator.project import Project, code_of

INCLUDE = Path(__file__).parent / "include"

_DIRECTIVE = re.compile(r'^\ufeff?\s*#\s*include\s*(["<])([^">\n]+)[">]', re.MULTILINE)
# Never taken from the repository, which may hold mocks of them.
_TOOLKIT = re.compile(
    r"(register|graph|exe_graph|op_common|ascendc|kernel_tiling|lib|adv_api|atvoss|tiling/platform|platform)/.*"
    r"|log/log\.h|tiling/tiling_api\.h|securec\.h|kernel_operator\w*\.h|(op_host/)?infershape_(elewise|broadcast|reduce)_util\.h"
)
# Bare names that the toolkit has too. Another operator's private header of that name is not what is meant.
_MAYBE_TOOLKIT = re.compile(r"kernel_\w+\.h|(math|platform|shape|const)_util\.h")
_NESTING = "/".join("_" * 8)  # room for includes that start with "../"


def stage(files: Mapping[str, str]) -> Path:
    """An include folder that holds `files`. It is named after them, so that equal builds share a cache entry."""
    digest = hashlib.sha256(os.fsencode(repr(sorted(files.items())))).hexdigest()[:32]
    top = toolchain.cache_folder() / f"include-{digest}"
    (top / _NESTING).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        path, content = Path(os.path.normpath(top / _NESTING / name)), os.fsencode(text)
        if path.is_relative_to(top) and not (path.is_file() and path.read_bytes() == content):
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=top, delete=False) as scratch:
                scratch.write(content)
            Path(scratch.name).replace(path)
    return top / _NESTING


class Includes:
    """Follows includes from some sources. `stand_ins` maps patterns of header names to our own headers."""

    def __init__(self, project: Project, sources: Iterable[Path], stand_ins: Mapping[str, Path]) -> None:
        self._project, self._stand_ins = project, stand_ins
        self._forwards: dict[str, str] = {}
        self.code: dict[Path, str] = {}
        self.missing: list[str] = []
        pending = list(sources)
        while pending:
            if (path := pending.pop()) not in self.code:
                self.code[path] = code_of(path)
                targets = (self._resolve(path, *found) for found in _DIRECTIVE.findall(self.code[path]))
                pending += filter(None, targets)
        self.folder = stage(self._forwards)

    def _resolve(self, source: Path, bracket: str, name: str) -> Path | None:
        if bracket == '"' and (source.parent / name).is_file():
            return (source.parent / name).resolve()
        in_toolkit = _TOOLKIT.fullmatch(name)
        if bracket == "<" and "/" not in name and not in_toolkit:
            return None
        if not in_toolkit and (found := self._search(source, name)):
            self._forwards.setdefault(name, toolchain.include(found))
            return found
        if ours := [path for pattern, path in self._stand_ins.items() if re.search(pattern, name)]:
            self._forwards[name] = "".join(map(toolchain.include, ours))
        elif name not in self._forwards:
            # Most toolkit headers declare what is always there. What they lack shows up by name where it is used.
            self._forwards[name] = f"#if __has_include_next(<{name}>)\n#include_next <{name}>\n#endif\n"
            if not in_toolkit and bracket == '"':
                self.missing.append(name)
        return None

    def _search(self, source: Path, name: str) -> Path | None:
        """The nearest file whose path ends in `name`, with or without the op_kernel/ that staging drops."""
        tail = "/" + re.sub(r"^(\.\.?/)+", "", os.path.normpath(name))
        files = self._project.repository_files
        matches = [file for file in files if file.endswith(tail) or file.replace("/op_kernel/", "/").endswith(tail)]
        if _MAYBE_TOOLKIT.fullmatch(name):
            own = f"{self._project.folder}/"
            matches = [file for file in matches if file.startswith(own) or not re.search("/op_(host|kernel)/", file)]
        side = "/op_kernel/" if "op_kernel" in source.parts else "/op_host/"
        nearest = max(matches, key=lambda file: (len(os.path.commonpath([file, source])), side in file), default=None)
        return Path(nearest) if nearest else None

    def explain(self, error: toolchain.CompileError) -> toolchain.CompileError:
        """Add the likeliest cause of an undeclared name."""
        if self.missing and "does not model it" in str(error):
            error.args = (f"{error}\nThese included files were not found: {', '.join(self.missing[:8])}.",)
        return error
