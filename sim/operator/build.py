"""Compile an operator's host code into a program that answers requests. It is built once, whatever the shapes."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ascendsim.sim.ascendc import host_calls, toolchain
from ascendsim.sim.ascendc.source import HEADERS
from ascendsim.sim.operator import codes
from ascendsim.sim.operator.headers import INCLUDE, Includes, stage
from ascendsim.sim.operator.project import Project, code_of

_HOST = INCLUDE / "host"
_STAND_INS = {
    r"tiling_api\.h|^(lib|adv_api)/.*_tiling\w*\.h": HEADERS / "ascendsim" / "host_library.h",
    r"log/log\.h|_util\.h": _HOST / "base_library.h",
    r"infershape_\w+_util\.h": _HOST / "base_inference.h",
    r"tiling_base\w*\.h|^atvoss/|^tiling/(broadcast|elewise|reduce)/": _HOST / "base_tiling.h",
    r"\b(fp16|bfloat16)\.h": _HOST / "base_floats.h",
}
# A family of operators often wraps the registration in a macro of its own.
_TILING = r"IMPL_OP|(?!REGISTER_\w*(?:TEMPLATE|CLASS))[A-Z_]*TILING[A-Z_]*"
_INFERENCE = r"IMPL_OP|[A-Z_]*INFER[A-Z_]*"
_FAILURE = re.compile(r"\breturn (?:ge::)?GRAPH_FAILED;")
# Code for other chips may be called but not compiled. It is never reached, so it need not be there.
_LINK = ("-no-pie", "-Wl,--unresolved-symbols=ignore-all", "-Wl,--allow-multiple-definition")


@dataclass
class HostProgram:
    path: Path
    files: list[Path]  # the sources and headers that went into it
    left_out: dict[Path, toolchain.CompileError]


def build(project: Project) -> HostProgram:
    """Files that may not be needed are left out when they do not compile; the caller says so if it misses one."""
    own = {path: code_of(path) for path in project.sources("op_host")}
    needed = [path for path, code in own.items() if not project.is_for_other_chip(path) and _is_needed(path, code)]
    # A folder for another chip holds rival registrations, whereas a file beside ours is built for every chip.
    others = [path for path in own if path not in needed and not project.is_for_other_chip(path.parent)]
    others += _borrowed(project, "".join(own[path] for path in needed + others))
    includes = Includes(project, needed + others, _STAND_INS)
    while companions := _companions(project, includes, needed + others):
        others += companions
        includes = Includes(project, needed + others, _STAND_INS)

    folders = [stage({"ascendsim_codes.h": codes.host_header()}), includes.folder]
    prelude = toolchain.include(_HOST / "registry.h") + _invalid_macros("".join(includes.code.values()))

    def compile_one(path: Path) -> Path | toolchain.CompileError:
        try:
            if path.parent == _HOST:
                return toolchain.build([toolchain.preprocess(toolchain.include(path), {}, folders[:1])], ["-c"])
            text = toolchain.preprocess(prelude + toolchain.include(path), {}, folders)
            text = _FAILURE.sub("return ascendsim::Failed();", text)
            return toolchain.build([host_calls.declared(text, with_types=True)], ["-c", "-g2"])
        except toolchain.CompileError as error:
            return includes.explain(error)

    # Tiling files come first, where the search for a tiling struct starts.
    paths = [*sorted(needed + others, key=lambda path: "tiling" not in path.name), _HOST / "main.cpp"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = dict(zip(paths, pool.map(compile_one, paths), strict=True))
    failed = {path: result for path, result in results.items() if isinstance(result, toolchain.CompileError)}
    for path, error in failed.items():
        if path not in others:
            raise error
    objects = [str(result) for result in results.values() if isinstance(result, Path)]
    return HostProgram(toolchain.build([], [*objects, *_LINK]), list(includes.code), failed)


def _is_needed(path: Path, code: str) -> bool:
    """Shape inference is needed only when an output's shape is not given, and the aclnn interface never."""
    return not re.search(r"infer|proto|aclnn|fallback", path.name) or bool(re.search(r"OP_ADD|OPTILING", code))


def _borrowed(project: Project, code: str) -> list[Path]:
    """Files of other operators that register the functions that this one lacks."""
    borrowed: list[Path] = []
    camel_case = "".join(word.capitalize() for word in project.folder.name.split("_"))
    for op in re.findall(r"\bOP_ADD\s*\(\s*(\w+)", code) or [camel_case]:
        if not re.search(r"[.>]\s*(Set)?Tiling\s*\(", code):
            borrowed += project.registering(_TILING, op, "tiling")
        if not re.search(r"[.>]\s*(Set)?InferShape\s*\(", code):
            borrowed += project.registering(_INFERENCE, op, "infer")
    return list(dict.fromkeys(borrowed))


def _companions(project: Project, includes: Includes, sources: list[Path]) -> list[Path]:
    """The sources that implement the shared headers in use: of the same name, beside them or their inc/ folder."""
    found: list[Path] = []
    for header in includes.code:
        if "op_kernel" in header.parts or header.is_relative_to(project.folder) or project.is_for_other_chip(header):
            continue
        top, name = re.sub(r"(.*)/(inc|include)(/.*)?$", r"\1", str(header.parent)), f"/{header.stem}.cpp"
        paths = (Path(file) for file in project.repository_files if file.startswith(f"{top}/") and file.endswith(name))
        found += [path for path in paths if path not in sources + found and not project.is_for_other_chip(path)]
    return found


def _invalid_macros(code: str) -> str:
    """The OP_LOGE_FOR_INVALID_* family is large and regular, so the members in use are defined on demand."""
    names = sorted(set(re.findall(r"\bOP_LOGE_(?:FOR|WITH)_\w+", code)))
    return "".join(
        f'#define {name}(op, ...) ascendsim::Reply("invalid", __FILE__, __LINE__, "{name}", __VA_ARGS__)\n'
        for name in names
    )
