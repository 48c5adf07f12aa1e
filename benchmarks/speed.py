"""Times the command line beside the yardstick, and prints each ratio with its target.

    python benchmarks/speed.py [WORD ...]       only the cases whose names have all of these words

Y is the CPU time of yardstick.py in the same run. A case counts the CPU time of its whole process and its children,
with an empty build cache, and the memory of the largest of them.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
REPEATS = 3  # the best is kept, since noise only ever adds


class Case(NamedTuple):
    name: str
    arguments: str
    target_y: float | None = None
    target_mb: int | None = None
    wall: bool = False  # judged by elapsed time
    repeats: int = REPEATS


def python(tiles: int, tile: int, cores: int) -> str:
    return f"run add -p n={tiles * tile} -p tile={tile} --block-dim {cores}"


def native(tiles: int, tile: int, cores: int) -> str:
    return f"run benchmarks/add.yaml -p tiles={tiles} -p tile={tile} --block-dim {cores}"


LARGE, MANY, QUICK = (4096, 16_384, 48), (50_000, 128, 8), " --timing-only"
GRID = f"-p tile={','.join(str(1024 + 256 * step) for step in range(25))} -p buffers=1,2 --block-dim 8,16,32,48"
CASES = [
    Case("help", "--help", 0.04),
    Case("small built-in", "run add", 0.1),
    Case("small Ascend C, source to result", "run examples/launch_file/scale.yaml", 0.15),
    Case("Large timing-only Python", python(*LARGE) + QUICK, 0.12),
    Case("Large timing-only Ascend C", native(*LARGE) + QUICK, 0.12),
    Case("Large full Python", python(*LARGE), 0.45),
    Case("Large full Ascend C", native(*LARGE), 0.45),
    Case("Many timing-only Python", python(*MANY) + QUICK, 0.5, 200),
    Case("Many timing-only Ascend C", native(*MANY) + QUICK, 0.4, 200),
    Case("Many timing-only Ascend C, 1 core", native(50_000, 128, 1) + QUICK, 0.5, 200),
    Case("Many timing-only Ascend C, 37 cores, tiles of 208", native(50_000, 208, 37) + QUICK, 0.5, 200),
    Case("Many full Python", python(*MANY), 1.0, 400),
    Case("Many full Ascend C", native(*MANY), 1.0, 400),
    Case("ten times Many, timing-only Ascend C", native(500_000, 128, 8) + QUICK, repeats=1),
    Case("sweep of 200 points", f"sweep add -p n=4194304 {GRID}", 3.0, wall=True, repeats=1),
    Case("whole program", "run examples/program/histogram.asc"),
    Case("scalar-heavy Python", "run pack_v2 -p n=4000000"),
    Case("Many timing-only Python, with all of --out", python(*MANY) + QUICK + " --out {scratch}/out", repeats=1),
    Case("validate --quick", "validate --quick", repeats=1),
]


def measure(command: list[str], wall: bool) -> tuple[float, float]:
    """Seconds and megabytes."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [word.replace("{scratch}", scratch) for word in command]
        started = time.perf_counter()
        environment = os.environ | {"ASCENDSIM_CACHE": scratch}
        process = subprocess.Popen(command, cwd=HERE.parent, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(command)}")
        return time.perf_counter() - started if wall else usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    unit = min(measure([sys.executable, str(HERE / "yardstick.py")], False)[0] for _ in range(2))
    print(f"Y = {unit:.2f} s\n\n| Case | Y | Target | MB | Target |\n|---|--:|--:|--:|--:|")
    for case in CASES:
        if all(word in case.name for word in sys.argv[1:]):
            command = [sys.executable, "-m", "ascendsim", *case.arguments.split()]
            seconds, mb = min(measure(command, case.wall) for _ in range(case.repeats))
            missed = seconds / unit > (case.target_y or float("inf")) or mb > (case.target_mb or mb)
            row = f"| {case.name} | {seconds / unit:.3f} | {case.target_y or ''} | {mb:.0f} | {case.target_mb or ''} |"
            print(row + " missed" * missed, flush=True)


if __name__ == "__main__":
    main()
