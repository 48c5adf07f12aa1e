"""The system's C++ compiler, behind a cache that is keyed by the preprocessed source."""

import functools
import hashlib
import os
import platform
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import platformdirs

from ascendsim.models.errors import InputError

# Frame pointers and line tables are how a call finds its source line. addr2line misreads file names in DWARF 5.
_COMMON = (
    "-std=gnu++17",
    "-O0",
    "-gdwarf-4",
    "-g1",
    "-fno-omit-frame-pointer",
    "-w",
    "-fPIE",
    "-ffp-contract=off",
    "-fsigned-char",
)
# Kernels are written for a permissive compiler.
_GCC = ("-fpermissive", "-Wno-narrowing", "-fmax-errors=5", "-fno-diagnostics-show-caret")
_CLANG = (
    "-Wno-everything",
    "-fms-extensions",
    "-ferror-limit=5",
    "-fno-caret-diagnostics",
    "-fno-strict-return",
)

_OUR_HEADERS = str(Path(__file__).parent.parent)
_PLACE = re.compile(r"^(?P<file>[^\n]+?):(?P<line>\d+):(?:\d+:)? +(?P<text>.*)$", re.MULTILINE)
_UNDECLARED = re.compile(
    r"'(\w+)' (?:was not declared|is not a member of 'AscendC|has not been declared|does not name a type)"
    r"|(?:undeclared identifier|no (?:member|template|type) named|unknown type name|no arguments to) '(\w+)'"
)


class CompileError(InputError):
    """The source does not compile. `output` holds all that the compiler said."""

    output = ""


def compiler() -> str:
    """The path of $CXX, or else of the first C++ compiler on the PATH."""
    if platform.system() != "Linux":
        raise InputError("Ascend C kernels run only on Linux, or under WSL; Python kernels need neither")
    names = [os.environ["CXX"]] if os.environ.get("CXX") else ["c++", "g++", "clang++"]
    for name in names:
        if path := shutil.which(name):
            return path
    raise InputError(f"Ascend C needs a C++ compiler, and {names[0]} was not found; install g++ or clang++, or set CXX")


def preprocess(text: str, defines: Mapping[str, object], include_dirs: Iterable[Path]) -> str:
    """Expand a translation unit. Its line markers keep the user's files and line numbers."""
    flags = [f"-D{name}={value}" for name, value in defines.items()] + [f"-I{folder}" for folder in include_dirs]
    return _run(["-E", *flags, "-x", "c++", "-"], text)


def include(path: Path) -> str:
    """The line that brings a file into a translation unit."""
    if not path.is_file():
        raise InputError(f"{path}: no such source file")
    return f'#include "{path.absolute()}"\n'


def build(units: Sequence[str], flags: Sequence[str] = (), library: Path | None = None) -> Path:
    """Compile and link preprocessed units into an executable, unless the cache already holds it.

    `library` is a source of ours to link in, which is compiled once for all executables.
    """
    objects = [str(build([], ["-c", str(library), f"-DDIGEST={_digest(library.read_bytes())}"]))] if library else []
    flags = [*flags, *objects]
    key = _digest(os.fsencode("\0".join([_version(compiler()), *_COMMON, *flags, *units])))
    folder = cache_folder() / key
    # An executable is named after its own digest, so a damaged one is seen and replaced.
    for cached in folder.glob("*.exe"):
        if cached.stem == _digest(cached.read_bytes()):
            cached.chmod(0o755)
            return cached
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        paths = [Path(scratch, f"{number}.ii") for number in range(len(units))]
        for path, unit in zip(paths, units, strict=True):
            path.write_bytes(os.fsencode(unit))
        built = Path(scratch, "built")
        _run([*map(str, paths), "-pipe", "-pie", *flags, "-o", str(built)])
        folder.mkdir(exist_ok=True)
        return built.replace(folder / f"{_digest(built.read_bytes())}.exe")


def cache_folder() -> Path:
    return Path(os.environ.get("ASCENDSIM_CACHE") or platformdirs.user_cache_dir("ascendsim")).absolute()


def is_ours(file: str) -> bool:
    """Whether a file is one of our headers, generated text or a system header, and so no place to send a user."""
    return file.startswith((_OUR_HEADERS, "/usr/include/", "/usr/lib/", "/usr/bin/../")) or file.endswith(">")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


@functools.cache
def _version(path: str) -> str:
    return subprocess.run([path, "--version"], capture_output=True, text=True, check=False).stdout


def _run(arguments: Sequence[str], text: str = "") -> str:
    path = compiler()
    command = [path, *_COMMON, *(_CLANG if "clang" in _version(path) else _GCC), *arguments]
    environment = {**os.environ, "LC_ALL": "C"}
    done = subprocess.run(command, input=os.fsencode(text), capture_output=True, env=environment, check=False)
    if done.returncode:
        output = done.stderr.decode(errors="replace")
        error = CompileError(_first_error(output))
        error.output = output
        raise error
    return os.fsdecode(done.stdout)


def _first_error(output: str) -> str:
    """The compiler's first error, placed at the user's line even when it arose inside one of our templates."""
    places = list(_PLACE.finditer(output))
    errors = [at for at, place in enumerate(places) if "error: " in place["text"]]
    if not errors:
        return "the source did not build:\n" + "\n".join(output.splitlines()[:8])
    first = errors[0]
    cause = places[first]["text"].split("error: ", 1)[1]
    if name := _UNDECLARED.search(cause):
        word = name[1] or name[2]
        if word.startswith(("DTYPE_", "ORIG_DTYPE_", "FORMAT_")):
            cause += f"\nAn operator's build defines {word}; define it yourself, as in -D DTYPE_X=half."
        else:
            cause += f"\nIf {word} is part of Ascend C, ascendsim does not model it."
    # g++ prints the chain of instantiations before the error, and clang after it.
    for place in [places[first], *places[:first], *places[first + 1 :]]:
        if not is_ours(place["file"]):
            return f"{place['file']}:{place['line']}: {cause}"
    return cause
