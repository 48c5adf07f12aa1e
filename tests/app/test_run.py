import subprocess
import sys

import numpy as np
import pytest

from ascendsim.commands import COMMANDS

PROGRAM = """\
#include <cstdio>
#include <cstdlib>
#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __aicore__ void idle(GM_ADDR x) { AscendC::PipeBarrier<PIPE_ALL>(); }
int main(int, char** argv)
{
    for (int at = 0; at < LAUNCHES; ++at) idle<<<at + 1, nullptr, nullptr>>>(nullptr);
    std::printf("host says %s\\n", argv[1]);
    return std::atoi(argv[2]);
}
"""


def test_help_does_not_import_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "ascendsim", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in COMMANDS)
    assert "argparse" in done.stderr
    assert "numpy" not in done.stderr


def test_options_reach_the_run(cli):
    def run(*options):
        return cli("run", "add", "-p", "n=1e4", "--json", *options).json

    plain = run()
    assert (plain["ok"], plain["verified"], plain["read_bytes"]) == (True, True, 40_000)
    assert run("--timing-only")["verified"] is None
    assert run("--block-dim", "2")["block_dim"] == 2
    assert run("--hw", "Ascend910B4")["hw"] == "910b4"
    assert run("--set", "clock_mhz=900")["task_us"] > plain["task_us"] > run("--cache", "warm")["task_us"]


def test_a_wrong_kernel_exits_with_1(cli, double):
    assert cli("run", double, "-p", "cheat=off").status == 0
    done = cli("run", double, "-p", "cheat=on")
    assert done.status == 1
    assert "double.py:22: error: mismatch" in done.out


def test_json_is_all_that_reaches_standard_output(cli, double, edit):
    edit(double, "    loads = ", "    print('from Python'); __import__('os').write(1, b'from below')\n    loads = ")
    done = cli("run", double, "--json")
    assert done.json["ok"]
    assert "from Python" in done.err
    assert "from below" in done.err


def test_out_saves_the_outputs(cli, double, tmp_path):
    assert cli("run", double, "-p", "n=64", "--out", "结果 1", "--cores", "0", "--window", "0:5").status == 0
    np.testing.assert_array_equal(np.load(tmp_path / "结果 1/y.npy"), 2 * np.arange(1, 65))


def test_kernel_files_import_their_own_neighbours(cli, double, write):
    for folder, n in (("a", 64), ("b", 128)):
        write(f"{folder}/sizes.py", f"N = {n}")
        path = write(f"{folder}/k.py", "from sizes import N\n" + double.read_text().replace("n=32768", "n=N"))
        assert cli("run", path, "--json").json["read_bytes"] == 4 * n


def test_a_program_passes_on_its_output_and_status(cli, compiler, write, tmp_path):
    write("two.asc", PROGRAM)
    done = cli("run", "two.asc", "-D", "LAUNCHES=2", "--json", "--", "--hello", "7")
    assert (done.status, done.err) == (7, "host says --hello\n")
    assert [launch["block_dim"] for launch in done.json["launches"]] == [1, 2]
    assert done.json["task_us"] == sum(launch["task_us"] for launch in done.json["launches"])
    assert (done.json["ok"], done.json["exit_status"]) == (False, 7)

    done = cli("run", "two.asc", "-DLAUNCHES=2", "--", "again", "0")
    assert done.status == 0
    assert done.out.startswith("host says again\nLaunch 1 of 2\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ad", "ad: no such file, folder or built-in kernel; did you mean 'add'?"),
        ("add -p tlie=8", "add has no parameter 'tlie'; did you mean 'tile'?"),
        ("add -p block_dim=8", "add has no parameter 'block_dim'; use the option --block-dim"),
        ("add -p n", "-p takes NAME=VALUE, not 'n'"),
        ("add -p n=1 -p n=2", "-p n is given twice"),
        ("add -p n=4k", "add: 'n' must be a number, not '4k'"),
        ("add --block-dim 0", "command line: '--block-dim' must be above 0, not 0"),
        ("add --cache hot", "cache cannot be 'hot'"),
        ("add --input x=x.npy", "add is a built-in kernel, and only an operator's folder takes --input"),
        ("add --out double.py/out", "double.py is a file, not a folder"),
        ("add --window 1:2", "they need --out"),
        ("notes.txt", "notes.txt: cannot be run"),
    ],
)
def test_bad_arguments_are_named(cli, double, write, arguments, message):
    write("notes.txt", "")
    done = cli("run", *arguments.split(), "--json")
    assert done.status == 2
    assert message in done.err
    assert message in done.json["error"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def launch(", "def lunch(", "double.py: there is no function 'launch'; did you mean 'lunch'?"),
        ("def launch(", "def launch((", "double.py:26: "),
        ("import numpy as np", "import numpie", "double.py:1: ModuleNotFoundError: No module named 'numpie'"),
        ("import numpy as np", "raise SystemExit(0)", "double.py:1: SystemExit: 0"),
        ("lambda: 2 * x", "lambda: 2 * z", "double.py:29: NameError: name 'z' is not defined"),
        ("return ascendsim", "ascendsim", "double.py: launch() must return an ascendsim.Launch, not NoneType"),
        ("n=32768", "n", "double.py: parameter 'n' has no default; give it with -p n=VALUE"),
    ],
)
def test_mistakes_in_a_python_file_are_placed(cli, double, edit, old, new, message):
    edit(double, old, new)
    done = cli("run", "double.py")
    assert done.status == 2
    assert done.err.startswith(f"ascendsim: {message}")
