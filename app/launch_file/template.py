"""A first launch file, written from an entry's signature. It describes one block working on one tile."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ascendsim.launch_file import structs
from ascendsim.launch_file.schema import FORMAT_VERSION
from ascendsim.models.dtypes import CPP_NAMES, DType, as_dtype
from ascendsim.models.errors import InputError
from ascendsim.sim.ascendc.kernel import Kernel, Parameter

_HEADING = """\
# Types, shapes and numbers below are guesses, for one block and one tile: check each against the kernel.
# A number may be an expression of the parameters, such as ceil_div(n, 256). Set a parameter with -p n=4096.
"""
_EXPECT_HINT = "# To check an output, add  expect: {function: 'reference.py:name'}  or  expect: {file: y.npy}"
_OUTPUT = re.compile(r"(^|_)(z|dst|res|result)|out", re.IGNORECASE)
_COUNT = re.compile(
    r"(tile|block|core|loop|row|buffer|repeat)s?_?(num|count|cnt|dim|times)|^(rows|tiles|loops?)$", re.I
)
_REMAINDER = re.compile(r"tail(?!.*(data|len|size))|rem|offset|start|pad", re.IGNORECASE)


def template(
    kernel: Kernel, entry: str | None, defines: Mapping[str, str], include_dirs: Sequence[Path], folder: Path
) -> str:
    """Paths are written relative to `folder`, where the file will be."""

    def relative(path: Path) -> str:
        return _scalar(os.path.relpath(path.resolve(), folder.resolve()))

    lines = [f"version: {FORMAT_VERSION}", f"source: {relative(kernel.source.path)}"]
    lines.append(f"entry: {_scalar(entry or kernel.name)}")
    if defines:
        lines += ["defines:", *(f"  {name}: {_scalar(value)}" for name, value in defines.items())]
    if include_dirs:
        lines.append(f"include_dirs: [{', '.join(map(relative, include_dirs))}]")
    lines += ["parameters:", "  n: 2048", "block_dim: 1", "arguments:", f"  {_EXPECT_HINT}"]
    usual = _usual_dtype(kernel, defines)
    for parameter in kernel.parameters:
        lines += [f"  {line}" for line in _argument(kernel, parameter, usual)]
    return _HEADING + "\n".join(lines) + "\n"


def _argument(kernel: Kernel, parameter: Parameter, usual_dtype: str) -> Iterator[str]:
    name = parameter.name
    if parameter.kind not in ("pointer", "struct"):
        yield f"{name}: {_guess(name, as_dtype(parameter.kind))}  # {parameter.cpp_type}"
    elif parameter.kind == "struct" or "tiling" in name.lower():
        yield from _struct(kernel, parameter)
    elif "workspace" in name.lower().replace("_", ""):
        yield f"{name}: {{workspace: 65536}}  # bytes"
    else:
        # GM_ADDR says nothing of the type, but a cast of it does.
        casts = re.findall(rf"(\w+)\s*\*\s*(?:\)|>\s*\()\s*{name}\b", _users_text(kernel))
        types = casts if "uint8_t" in parameter.cpp_type else [parameter.cpp_type]
        dtype = next(filter(None, map(_dtype_in, types)), usual_dtype)
        ends = {"u": "[1, 100]", "i": "[-100, 100]", "b": "[0, 1]"}.get(as_dtype(dtype).kind, "[-1, 1]")
        yield f"{name}: {{dtype: {dtype}, shape: [n]{'' if _OUTPUT.search(name) else f', random: {ends}'}}}"


def _struct(kernel: Kernel, parameter: Parameter) -> Iterator[str]:
    own = re.findall(r"\bstruct\s+(\w*Tiling\w*)\s*\{", _users_text(kernel))
    name = structs.struct_name(kernel, parameter) or next(reversed(own), None)
    yield f"{parameter.name}:"
    try:
        fields = list(structs.leaves(structs.blank_struct(kernel, name))) if name else []
    except InputError:
        fields = []
    if not name or not fields:
        yield '  struct: "struct { uint32_t length; }"  # name the tiling struct, or spell it out like this'
        yield "  fields: {length: n}"
        return
    yield from (f"  struct: {_scalar(name)}", "  fields:")
    for field, view in fields:
        kind = CPP_NAMES.get(view.dtype.name, view.dtype.name) + "".join(f"[{size}]" for size in view.shape)
        yield f"    {field}: {_guess(field, view.dtype)}  # {kind}"


def _guess(name: str, dtype: DType) -> str:
    if dtype.kind not in "iu" or dtype.itemsize == 1:
        return "false" if dtype.kind == "b" else "1"
    return "0" if _REMAINDER.search(name) else "1" if _COUNT.search(name) else "n"


def _usual_dtype(kernel: Kernel, defines: Mapping[str, str]) -> str:
    """The type of the kernel's first GM tensor."""
    candidates = [*re.findall(r"GlobalTensor\s*<([^<>]*)>", _users_text(kernel)), *defines.values()]
    return next(filter(None, map(_dtype_in, candidates)), "float32")


def _dtype_in(cpp_type: str) -> str | None:
    words = re.findall(r"\w+", cpp_type)
    return next((name for name, cpp_name in CPP_NAMES.items() if cpp_name in words and name != "int4"), None)


def _users_text(kernel: Kernel) -> str:
    """The preprocessed text from where the user's file begins."""
    return kernel.source.text[max(kernel.source.text.find(f'{kernel.source.path.name}"'), 0) :]


def _scalar(text: str) -> str:
    return text if re.fullmatch(r"[\w./][\w./-]*", text) else json.dumps(text, ensure_ascii=False)
