import contextlib
import csv
import os
import signal
import subprocess
import sys
import time

import pytest

import ascendsim
from ascendsim.kernels import add
from ascendsim.sweeps.grid import parse_values


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1024, 1e4,0.5,half,", [1024, 10_000, 0.5, "half"]),
        ("-1..2,7", [-1, 0, 1, 2, 7]),
        ("0..1e3:500", [0, 500, 1000]),
        ("256..2000:x2", [256, 512, 1024]),
        ("[8,16],[4],../a.npy", ["[8,16]", "[4]", "../a.npy"]),
    ],
)
def test_values(text, values):
    assert parse_values(text) == values


@pytest.mark.parametrize("text", ["5..1", "1..9:0", "0..9:x2", "1..9:x1", "0.5..2", "1..", "1..1e18"])
def test_bad_ranges(text):
    with pytest.raises(ascendsim.InputError):
        parse_values(text)


def test_a_grid_past_the_limit_is_refused(cli):
    done = cli("sweep", "add", "-p", "n=1..1e3", "-p", "tile=1..1e3")
    assert (done.status, done.err) == (2, "ascendsim: the grid has 1,000,000 points, past the limit of 100,000\n")


def test_each_point_is_the_run_that_it_names():
    found = ascendsim.sweep(
        lambda tile: add.launch(20_000, tile),
        {"tile": [512, 4096]},
        block_dim=[1, 4],
        settings={"clock_mhz": [900, 1800]},
    )
    assert len(found.table) == 8
    for row in found.table.itertuples():
        chip = ascendsim.load_chip("910b2", {"clock_mhz": row.clock_mhz})
        assert row.task_us == ascendsim.run(add.launch(20_000, row.tile), block_dim=row.block_dim, hw=chip).task_us
    assert found.best.values == {"tile": 4096, "block_dim": 4, "clock_mhz": 1800}


def test_a_launch_function_may_reject_a_point():
    found = ascendsim.sweep(lambda tiles: add.launch(4096, 4096 // tiles), {"tiles": [0, 2]})
    assert [point.status for point in found.points] == ["refused", "ok"]
    assert found.points[0].reason.startswith("ZeroDivisionError")


def test_failing_points_are_rows_and_never_win(cli, double, tmp_path):
    done = cli(
        "sweep", double, "-p", "tile=2048,65536", "-p", "cheat=false,true", "-p", "note==1+1", "--json", "--out", "o"
    )
    honest, cheating, too_large, _ = done.json
    assert done.status == 0
    assert (honest["best"], honest["verified"]) == (True, True)
    assert cheating["task_us"] < honest["task_us"]
    assert (cheating["ok"], cheating["best"], cheating["findings"][0]["kind"]) == (False, False, "mismatch")
    assert "ub-overflow" in too_large["reason"]

    assert sorted(path.name for path in (tmp_path / "o").iterdir()) == ["sweep.csv", "sweep.json", "sweep.png"]
    rows = list(csv.DictReader((tmp_path / "o/sweep.csv").read_text().splitlines()))
    assert [row["task_us"] for row in rows] == [str(honest["task_us"]), "", "", ""]
    assert rows[0]["note"] == "'=1+1"


def test_a_sweep_over_sizes_names_the_smallest_failure(cli, double):
    done = cli("sweep", double, "-p", "n=100,64,21,16,33")
    assert done.status == 1
    assert "5 points, 2 ok, 3 failed" in done.out
    assert done.out.endswith("Smallest failure: n=21  (x=float32[21] y=float32[21])\n")


def test_check_runs_the_losers_too(cli, double):
    grid = ("sweep", double, "-p", "n=4096", "-p", "tile=2048,100")
    assert cli(*grid).status == 0
    assert cli(*grid, "--check").status == 1


def test_a_mistake_in_every_point_is_bad_input(cli, double, tmp_path):
    done = cli("sweep", "double.py", "-p", "tlie=1,2", "--out", "o")
    assert (done.status, done.err) == (2, "ascendsim: double.py has no parameter 'tlie'; did you mean 'tile'?\n")
    assert not (tmp_path / "o").exists()


def test_an_operator_is_swept_and_benched_by_shape(cli, compiler, examples, write):
    folder = examples / "operator/rms_norm"
    given = ("--input", "x=float32[3,{n}]", "--reference", f"{folder}/reference.py:rms_norm")
    fine, refused = cli("sweep", folder, *given, "-p", "n=33,100000", "--json").json
    assert (fine["verified"], fine["tiling"]["fields"]["columns"]) == (True, 33)
    assert refused["status"] == "refused"
    assert "a row of 100000 does not fit in UB" in refused["reason"]

    ones = ("run", folder, "--input", "x=float32[1,8]:1", "--expect", "y=float32[1,8]:1.01")
    assert (cli(*ones).status, cli(*ones, "--tolerance", "0.02").status) == (1, 0)

    write(
        "suite.yaml",
        f"cases:\n  norm:\n    target: {folder}\n    params: {{n: 33}}\n    inputs:\n      x: {given[1][2:]}",
    )
    assert cli("bench", "suite.yaml", "--update", "--json").json["cases"][0]["task_us"] == round(fine["task_us"], 3)


@pytest.mark.parametrize("interrupt", [os.kill, os.killpg], ids=["the command alone", "ctrl-c"])
def test_an_interrupted_sweep_keeps_its_points_and_the_last_sweep(double, edit, write, tmp_path, interrupt):
    edit(double, "    x = np", "    __import__('time').sleep(100 * (tile > 1000))\n    x = np")
    earlier, journal = write("o/sweep.csv", "earlier"), tmp_path / "o/sweep.partial.csv"
    command = [sys.executable, "-m", "ascendsim", "sweep", double, "-p", "tile=256..8192:x2", "--out", tmp_path / "o"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            while process.poll() is None and (not journal.exists() or journal.read_text().count("\n") < 3):
                time.sleep(0.02)
            interrupt(process.pid, signal.SIGINT)
            out, err = process.communicate(timeout=60)
            with pytest.raises(ProcessLookupError):
                os.killpg(process.pid, 0)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == 130
    assert b"interrupted after 2 of 6 points" in out
    assert err.decode() == f"ascendsim: interrupted; the finished points are in {journal}\n"
    assert earlier.read_text() == "earlier"


def test_a_dask_cluster_gives_the_same_points(cli, double, tmp_path):
    distributed = pytest.importorskip("distributed")
    grid = ("sweep", "double.py", "-p", "tile=1024,2048", "-p", "cheat=false,true", "--json")
    here = cli(*grid).json
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path)}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        there = cli(*grid, "--dask", cluster.scheduler_address).json
        assert cluster.scheduler.n_tasks >= 4
    assert [(one["task_us"], one["ok"], one["best"]) for one in there] == [
        (one["task_us"], one["ok"], one["best"]) for one in here
    ]
