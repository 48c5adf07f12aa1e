"""Where an operator's files are, and what its build files say about compiling the kernel."""

import functools
import itertools
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ascendsim.models.errors import InputError

_SOURCES = (".cpp", ".cc", ".cxx", ".asc")
_NOT_PRODUCT = {"tests", "test", "docs", "build", "build_out", "third_party", "stub", "node_modules", "site-packages"}
_MAX_DEPTH = 8
# Files and folders that say by their name that they are for later chips.
_OTHER_CHIP = re.compile(r"(^|[/_])(arch3[3-9]|arch[4-9]\d|regbase|simt|apt|950|910_95)($|[/_.])")
_CMAKE_COMMANDS = "add_kernel_sources|add_ops_compile_options|npu_op_kernel_sources|npu_op_kernel_options"
_CONFIG_FILE = "scripts/kernel/binary_config/ascendc_config.json"


def is_operator(path: Path) -> bool:
    return (path / "op_kernel").is_dir() and (path / "op_host").is_dir()


def code_of(path: Path) -> str:
    """A source file without its comments."""
    text = os.fsdecode(path.read_bytes())
    return re.sub(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/', lambda found: found[1] or " ", text, flags=re.DOTALL)


def squashed(name: str) -> str:
    """A name without case or underscores, so that AddCustom equals add_custom."""
    return name.replace("_", "").lower()


@dataclass
class KernelSettings:
    source: str = ""
    auto_sync: bool = True
    defines: dict[str, object] = field(default_factory=dict)

    def add_options(self, options: str) -> None:
        if switch := re.search(r"--cce-auto-sync=(\w+)", options):
            self.auto_sync = switch[1] != "off"
        self.defines |= {name: value or 1 for name, value in re.findall(r'(?<![\w-])-D(\w+)(?:=([^\s")$]+))?', options)}


class Project:
    def __init__(self, folder: Path) -> None:
        if not is_operator(folder):
            raise InputError(f"{folder}: not an operator project, which has the folders op_host and op_kernel")
        self.folder = folder.resolve()
        self.root = _repository(self.folder)

    @functools.cached_property
    def repository_files(self) -> list[str]:
        """The headers and sources around the operator. Most operators never need this walk."""
        found = []
        for folder, folders, files in os.walk(self.root):
            too_deep = folder.count(os.sep) - str(self.root).count(os.sep) >= _MAX_DEPTH
            folders[:] = [] if too_deep else sorted(f for f in folders if f not in _NOT_PRODUCT and f[0] != ".")
            found += [f"{folder}/{name}" for name in sorted(files) if name.endswith((".h", ".hpp", ".inc", *_SOURCES))]
        return found

    def sources(self, side: str) -> list[Path]:
        """The source files under op_host or op_kernel."""
        top = self.folder / side
        files = (path for path in sorted(top.rglob("*")) if path.suffix in _SOURCES and path.is_file())
        return [path for path in files if not {"op_api", *_NOT_PRODUCT} & set(path.relative_to(top).parts)]

    def is_for_other_chip(self, path: Path) -> bool:
        return bool(_OTHER_CHIP.search(path.relative_to(self.root).as_posix().removeprefix(self._place)))

    @property
    def _place(self) -> str:
        return self.folder.relative_to(self.root).as_posix()

    def registering(self, macro: str, op: str, hint: str) -> list[Path]:
        """The nearest file elsewhere in the repository that has `macro(op)`, among those with `hint` in their name."""
        call = re.compile(rf"\b(?:{macro})\s*\(\s*{op}\s*[,)]")
        named = (
            Path(file) for file in self.repository_files if file.endswith(_SOURCES) and hint in file.rpartition("/")[2]
        )
        for path in sorted(named, key=lambda path: -len(os.path.commonpath([path, self.folder]))):
            if op.encode() in path.read_bytes() and call.search(code_of(path)) and not self.is_for_other_chip(path):
                return [path]
        return []

    def build_files(self) -> list[Path]:
        return [
            self.root / _CONFIG_FILE,
            *(self.folder / sub / "CMakeLists.txt" for sub in ("", "op_host", "op_kernel")),
        ]

    def kernel_settings(self, op: str, soc: str) -> KernelSettings:
        """The repository's table of operators first, and then the operator's own CMake files."""
        settings = KernelSettings()
        for row in self._config_rows():
            if row.get("name") == op and soc in row.get("compute_units", [soc]):
                switch, options = row.get("auto_sync", True), row.get("compile_options", [])
                settings.auto_sync = bool(switch.get(soc, True) if isinstance(switch, dict) else switch)
                settings.add_options(" ".join(options.get(soc, []) if isinstance(options, dict) else options))
        for path in self.build_files()[1:]:
            if path.is_file():
                _read_cmake(os.fsdecode(path.read_bytes()), op, soc, settings)
        return settings

    def _config_rows(self) -> list[dict[str, Any]]:
        path = self.root / _CONFIG_FILE
        try:
            rows = json.loads(path.read_bytes()) if path.is_file() else []
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None
        return [row for row in rows if isinstance(row, dict)]

    def kernel_source(self, names: list[str]) -> Path:
        """The file with the entry: the first of `names` that exists, or else the only candidate."""
        sources = self.sources("op_kernel")
        for name in filter(None, names):
            wanted = squashed(name.removesuffix(".cpp"))
            matches = [path for path in sources if squashed(path.with_suffix("").as_posix()).endswith(f"/{wanted}")]
            if matches := [path for path in matches if not self.is_for_other_chip(path.parent)]:
                return min(matches, key=lambda path: len(path.parts))
        entries = [path for path in sources if not self.is_for_other_chip(path) and "__global__" in code_of(path)]
        if len(entries) == 1:
            return entries[0]
        listed = ", ".join(path.name for path in entries or sources) or "no source file"
        problem = "several files have an entry" if entries else "no kernel for this chip"
        raise InputError(f"{self.folder / 'op_kernel'}: {problem}; found {listed}")


def _repository(folder: Path) -> Path:
    """The top of the source tree: the checkout, the outermost CMake project, or else the operator's parent."""
    top = folder.parent
    for parent in [folder, *folder.parents][:5]:
        if (parent / "CMakeLists.txt").is_file() and parent != folder:
            top = parent
        if (parent / ".git").exists():
            return parent if parent == folder else top
    return top


def _read_cmake(text: str, op: str, soc: str, settings: KernelSettings) -> None:
    commands = re.findall(rf"\b({_CMAKE_COMMANDS})\s*\(([^()]+)\)", re.sub(r"#.*", "", text))
    # A call that names the chip overrides one for all chips, whatever their order.
    for command, body in sorted(commands, key=lambda call: "COMPUTE_UNIT" in call[1]):
        words = body.replace('"', " ").split()
        after = dict(itertools.pairwise(words))
        # The commands that set options may name their operator by position: after the target, or first.
        by_position = {"npu_op_kernel_options": words[1:2], "add_ops_compile_options": words[:1]}.get(command) or [op]
        named = after.get("OP_TYPE") or after.get("OP_NAME") or by_position[0]
        socs = [word.lower() for word in words if re.fullmatch(r"(?i)(ascend|kirin|mc)\d\w*", word)]
        if squashed(named) in (squashed(op), "all") and (not socs or any(name.startswith(soc) for name in socs)):
            settings.source = after.get("KERNEL_SRC") or after.get("KERNEL_FILE") or settings.source
            if "AUTO_SYNC" in after:
                settings.auto_sync = after["AUTO_SYNC"].lower() not in ("false", "off")
            settings.add_options(" ".join(words))
