"""A user's source, preprocessed and made into standard C++. Their files are only ever read."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ascendsim.models.errors import InputError
from ascendsim.sim.ascendc import toolchain
from ascendsim.sim.ascendc.declarations import declarations
from ascendsim.sim.ascendc.syntax import Entry, defines_main, rewrite
from ascendsim.sim.operator import codes

StrPath = str | os.PathLike[str]

HEADERS = Path(__file__).parent / "include"
_RUNTIME = Path(__file__).parent / "runtime.cpp"
_REGISTRATION = re.compile(r"ASCENDSIM_REGISTERS\(([^;]*)\)")
_MISSING_PART = re.compile(r"error: '?((?:lib|adv_api|utils/debug|utils/std)/[\w/]+\.h)(?:: No such|' file not)")
# Host functions that nothing calls may use libraries that are not here.
_LINK_FLAGS = ("-ffunction-sections", "-Wl,--gc-sections")


@dataclass(frozen=True)
class Source:
    path: Path
    text: str
    entries: list[Entry]
    tiling_struct: str | None  # as registered by REGISTER_TILING_DEFAULT

    @classmethod
    def read(
        cls, path: StrPath, defines: Mapping[str, object], include_dirs: Iterable[StrPath], prelude: str, own_main: bool
    ) -> "Source":
        """With `own_main` the source is the whole program; without, any main that it has is set aside."""
        path, folders = Path(path), [Path(folder).absolute() for folder in include_dirs]
        for folder in folders:
            if not folder.is_dir():
                raise InputError(f"{folder}: no such include folder")
        defines = {name: str(value).lower() if isinstance(value, bool) else value for name, value in defines.items()}
        included = toolchain.include(path)
        # Kernels have the dtype codes as macros, which would break the enumerations of host code beside them.
        has_host_code = own_main or defines_main(os.fsdecode(path.read_bytes()))
        constants = codes.host_lists() + ("" if has_host_code else codes.kernel_header())
        unit = f'#include "{HEADERS}/kernel_operator.h"\n{constants}{prelude}\n{included}'
        # Ours come first, in case the include path also has the vendor's toolkit.
        text = _preprocess(unit, defines if own_main else {"main": "host_main", **defines}, [HEADERS, *folders])
        text, entries = rewrite(text, rename=not own_main)
        registered = _REGISTRATION.search(text)
        struct = " ".join(registered[1].split()) if registered else None
        text = _REGISTRATION.sub(lambda found: "static_assert(true)" + "\n" * found[0].count("\n"), text)
        if "ASCENDSIM_TILING_STRUCT" in text and not struct:
            raise InputError(
                f"{path}: GET_TILING_DATA needs to know the tiling struct; add REGISTER_TILING_DEFAULT(Name) "
                "to the entry, or define ASCENDSIM_TILING_STRUCT as its name"
            )
        if "ASCENDSIM_HOST_CALLS" in text:
            from ascendsim.sim.ascendc import host_calls  # most kernels have no host code

            text = host_calls.declared(text)
        types, calls = declarations(set(re.findall(r"[A-Za-z_]\w*", text)))
        text = text.replace("ASCENDSIM_TILING_STRUCT", struct or "")
        return cls(
            path, text.replace("ASCENDSIM_TYPES", types, 1).replace("ASCENDSIM_CALLS", calls, 1), entries, struct
        )

    def build(self, main_body: str | None = None) -> Path:
        main = "" if main_body is None else f'\n# 1 "<main>"\nint main() {{ {main_body} }}\n'
        return toolchain.build([self.text + main], _LINK_FLAGS, library=_RUNTIME)

    def probe(self, main_body: str) -> str:
        """What these C++ statements print, with the source's declarations in scope. They can use no macros."""
        return subprocess.run([self.build(main_body)], capture_output=True, text=True, check=True).stdout


def _preprocess(unit: str, defines: Mapping[str, object], folders: list[Path]) -> str:
    """The toolkit has hundreds of headers for parts of the library. Each that is asked for stands for the whole."""
    parts: dict[str, str] = {}
    staged: list[Path] = []
    while True:
        try:
            return toolchain.preprocess(unit, defines, folders + staged)
        except toolchain.CompileError as error:
            missing = _MISSING_PART.search(error.output)
            if not missing or missing[1] in parts:
                raise
        from ascendsim.sim.operator.headers import stage  # few sources need it

        parts[missing[1]] = '#include "tiling/tiling_api.h"\n' if "_tiling" in missing[1] else ""
        staged = [stage(parts)]
