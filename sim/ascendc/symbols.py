"""Return addresses in a compiled kernel, turned into the user's source lines."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ascendsim.models.errors import InputError
from ascendsim.sim.ascendc.toolchain import is_ours
from ascendsim.sim.sites import Location, Stack


def resolve(executable: Path, stacks: Sequence[tuple[int, ...]], from_host: bool = False) -> list[Stack]:
    """With `from_host`, the outermost line is that of the launch, and is left out."""
    tool = shutil.which("addr2line") or shutil.which("llvm-addr2line")
    if tool is None:
        raise InputError("addr2line is needed to find source lines; install binutils")
    addresses = sorted({address for stack in stacks for address in stack})
    request = "".join(f"{address:#x}\n" for address in addresses).encode()
    done = subprocess.run([tool, "-a", "-i", "-e", executable], input=request, capture_output=True, check=False)
    lines: dict[int, list[Location]] = {address: [] for address in addresses}
    for text in os.fsdecode(done.stdout).splitlines():
        if text.startswith("0x"):
            found = lines[int(text, 16)]
        elif (place := re.match(r"(.+):([1-9]\d*)", text)) and not is_ours(place[1]):
            found.append(Location(os.path.normpath(place[1]), int(place[2])))
    resolved = [tuple(location for address in stack for location in lines[address]) for stack in stacks]
    return [stack[:-1] for stack in resolved] if from_host else resolved
