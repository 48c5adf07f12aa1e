import json
import shutil
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

from ascendsim.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"

DOUBLE = """\
import numpy as np

import ascendsim
from ascendsim import VECIN, VECOUT


def double(core, x, y, n, tile, factor, spins):
    loads = core.queue(VECIN, buffers=2, nbytes=tile * 4)
    stores = core.queue(VECOUT, buffers=2, nbytes=tile * 4)
    for at in range(core.block_idx * tile, n, core.block_num * tile):
        count = min(tile, n - at)
        a = yield loads.alloc_tensor(np.float32)
        core.data_copy(a, x[at:], count)
        yield loads.enque(a)
        a = yield loads.deque()
        b = yield stores.alloc_tensor(np.float32)
        for _ in range(spins):
            core.muls(b, a, factor, count)
        yield stores.enque(b)
        yield loads.free_tensor(a)
        b = yield stores.deque()
        core.data_copy(y[at:], b, count)
        yield stores.free_tensor(b)


def launch(n=32768, tile=2048, spins=4, cheat=False, note=""):
    x = np.arange(1, n + 1, dtype=np.float32)
    factor, spins = (3.0, 1) if cheat else (2.0, spins)
    return ascendsim.Launch(double, x, np.zeros_like(x), n, tile, factor, spins, expect={"y": lambda: 2 * x})
"""


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Runs the command in this process, from an empty folder. An internal error fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capfd.readouterr()
        done = Done(main([str(argument) for argument in arguments]), *capfd.readouterr())
        assert "internal error" not in done.err
        return done

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture
def edit():
    def edit(path, old, new):
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")

    return edit


@pytest.fixture
def double(write):
    """A Python kernel file. It is wrong for lengths that are no multiple of 8, and with `cheat`, which is faster."""
    return write("double.py", DOUBLE)


@pytest.fixture
def examples():
    return EXAMPLES


@pytest.fixture
def scale(compiler, tmp_path):
    """A copy of the example launch file, with its source and reference."""
    return shutil.copytree(EXAMPLES / "launch_file", tmp_path / "核 函数") / "scale.yaml"
