import csv
import json
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import ascendsim
from ascendsim import InputError, Result
from ascendsim.cli import main
from ascendsim.reports import saved
from ascendsim.reports.exports import chrome_trace, profiler


@pytest.fixture(scope="module")
def folder(by_hand, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "结果 1"
    by_hand.save(path)
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_saved_run_loads_as_it_was(by_hand, folder):
    names = "OpBasicInfo.csv PipeUtilization.csv report.html result.json run.npz timeline.png trace.json y.npy"
    assert sorted(contents(folder)) == names.split()
    loaded = Result.load(folder)
    assert loaded.to_json() == by_hand.to_json() == json.loads((folder / "result.json").read_text())
    assert loaded.trace.equals(by_hand.trace) and loaded.line_costs == by_hand.line_costs
    assert loaded.run.chip == by_hand.run.chip
    assert np.array_equal(np.load(folder / "y.npy"), np.full(640, 2)) and np.array_equal(
        loaded.outputs["y"], np.full(640, 2)
    )
    with pytest.raises(InputError, match="run the kernel again"):
        loaded.explain()


def test_bfloat16_outputs_and_odd_names(run_add, tmp_path):
    run = run_add(dtype="float16").run
    array = run.outputs["z"].view(ascendsim.models.dtypes.as_dtype("bfloat16"))
    Result(replace(run, outputs={"../z": array, "..?z": array[:3]})).save(tmp_path / "out")
    loaded = Result.load(tmp_path / "out").outputs
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert loaded["../z"].dtype == array.dtype and loaded["../z"].tobytes() == array.tobytes()
    assert loaded["..?z"].size == 3


def test_a_failed_save_leaves_the_earlier_result(run_add, folder, monkeypatch):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    before = contents(folder)
    monkeypatch.setattr(saved, "write_run", disk_full)  # the last to be written
    with pytest.raises(OSError):
        run_add().save(folder)
    with pytest.raises(InputError, match="cores 0 to 0"):
        run_add().save(folder, cores=[3])
    assert contents(folder) == before


def test_saving_replaces_only_what_a_saved_run_wrote(by_hand, run_add, tmp_path):
    np.save(tmp_path / "z.npy", [1, 2, 3])
    by_hand.save(tmp_path)
    with pytest.raises(InputError, match=r"z\.npy: is not from a saved run"):
        run_add().save(tmp_path)
    assert np.load(tmp_path / "z.npy").tolist() == [1, 2, 3]
    Result.load(tmp_path).save(tmp_path)
    assert Result.load(tmp_path).task_us == by_hand.task_us


def test_what_is_no_saved_run_is_refused(folder, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no saved run"):
        Result.load(tmp_path)
    whole = (folder / "run.npz").read_bytes()
    for damaged in (b"", b"hello", whole[: len(whole) // 2], whole[:300] + bytes(50) + whole[350:]):
        (tmp_path / "run.npz").write_bytes(damaged)
        with pytest.raises(InputError, match=r"run\.npz: is damaged"):
            Result.load(tmp_path)
    monkeypatch.setattr(saved, "FORMAT_VERSION", 2)
    with pytest.raises(InputError, match="format version 1 is unknown"):
        Result.load(folder)


def test_profiler_tables(by_hand, folder, tmp_path):
    (basic,), (pipes,) = (
        csv.DictReader((folder / name).read_text().splitlines()) for name in ("OpBasicInfo.csv", "PipeUtilization.csv")
    )
    assert (basic["Op Name"], basic["Block Dim"], basic["Current Freq"]) == ("two_tiles", "1", "1000")
    assert float(basic["Task Duration(us)"]) == pytest.approx(0.351, abs=1e-4)
    assert len(pipes) == 48 and (pipes["aiv_total_cycles"], pipes["aic_time(us)"]) == ("331", "NA")
    figures = [float(pipes[f"aiv_{name}"]) for name in ("vec_time(us)", "mte2_ratio", "mte3_active_bw(GB/s)")]
    assert figures == pytest.approx([0.030, 220 / 331, 2560 / 130], rel=1e-3)

    profiler.write_basic_info(tmp_path / "info.csv", replace(by_hand.run, name='=1+"2",3'))
    assert next(csv.DictReader((tmp_path / "info.csv").read_text().splitlines()))["Op Name"] == '\'=1+"2",3'


def test_trace_json_of_a_schedule_worked_by_hand(folder):
    text = (folder / "trace.json").read_text()
    assert '"profilingType":"op"' in text.partition("[")[0]
    events = json.loads(text)["traceEvents"]
    load = next(event for event in events if event["ph"] == "X")
    assert (load["pid"], load["tid"], load["ts"], load["dur"]) == ("core0.veccore0", "MTE2", 0.011, 0.110)
    assert load["args"]["process_bytes"] == "1280" and "conftest.py:" in load["args"]["code"]
    wait = next(event for event in events if event["name"] == "WAIT_FLAG" and event["tid"] == "VECTOR")
    assert (wait["ts"], wait["args"]["detail"]) == (0.013, "PIPE:MTE2,TRIGGERPIPE:VEC,FLAGID:0,")
    arrow = [(one["ph"], one["ts"], one["cat"]) for one in events if one["name"] == "flow" and one["id"] == wait["id"]]
    assert arrow == [("s", 0.122, "MTE2ToVECTOR"), ("t", 0.123, "MTE2ToVECTOR")]


def test_trace_json_keeps_to_what_both_viewers_need(run_add, tmp_path):
    result = run_add(cores=50, tiles=5, tile=128)
    chrome_trace.write_chrome_trace(tmp_path / "trace.json", result.run)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert {event["ph"] for event in events} == set("XBEstMC")
    lanes, arrows, opened = defaultdict(list), defaultdict(dict), None
    for event in events:
        phase, ns = event["ph"], round(event.get("ts", 0) * 1000)
        if phase in "XB":
            assert opened is None and all(isinstance(value, str) for value in event["args"].values())
        if phase == "X":
            lanes[event["pid"], event["tid"]].append((ns, ns + round(event["dur"] * 1000)))
        elif phase == "B":
            opened = event
        elif phase == "E":
            assert event["id"] == opened["id"]
            lanes[event["pid"], event["tid"]].append((round(opened["ts"] * 1000), ns))
            opened = None
        elif phase in "st":
            assert event["id"] == opened["id"] and event["id"].isdigit() and phase not in arrows[event["id"]]
            arrows[event["id"]][phase] = ns
    assert len(lanes) == 48 * 4 and sum(map(len, lanes.values())) == len(result.trace)
    for slices in lanes.values():
        assert all(start < end <= later for (start, end), (later, _) in pairwise(slices))
    assert len(arrows) == (result.trace.kind == "wait").sum() and all(
        ends["s"] <= ends["t"] for ends in arrows.values()
    )


KERNEL = """import numpy as np, ascendsim
def spin(core, x):
    a = core.buffer(np.float32, 4096){inserted}
    core.duplicate(a, 1.0, 4096)
    for _ in range({passes}):
        core.exp(a, a, 4096)
def launch():
    return ascendsim.Launch(spin, np.ones(8, np.float32))
"""


def test_compare_follows_a_line_that_an_edit_has_moved(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, inserted, passes in (("a", "", 10), ("b", "\n    # Two more lines.\n    core.duplicate(a, 0.0, 64)", 30)):
        (tmp_path / "spin.py").write_text(KERNEL.format(inserted=inserted, passes=passes))
        assert main(["run", "spin.py", "--out", name]) == 0
    capsys.readouterr()
    assert main(["compare", "a", "b", "--json", "--out", "both", "--window", "1:3"]) == 0
    told = json.loads(capsys.readouterr().out)
    grown = told["lines"][0]
    assert (grown["a"]["line"], grown["b"]["line"], grown["b"]["text"]) == (6, 8, "core.exp(a, a, 4096)")
    assert grown["b"]["busy_us"] == pytest.approx(3 * grown["a"]["busy_us"])
    assert [line["b"]["line"] for line in told["lines"] if line["a"] is None] == [5]
    assert told["change"]["busy_us"]["mte2"] == 0 < told["change"]["busy_us"]["vector"]
    assert (tmp_path / "both" / "comparison.png").stat().st_size

    assert main(["compare", "b", "a"]) == 0
    assert "less time than A" in capsys.readouterr().out
    assert main(["compare", "a", "missing"]) == 2
