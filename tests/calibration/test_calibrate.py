"""Reading profiles, and recovering a chip whose numbers are known."""

import json
import math

import pytest

import ascendsim
from ascendsim.calibration.fitting import Observation, Prior, Problem
from ascendsim.calibration.profiles import Profile, read_profile
from ascendsim.cli import main
from ascendsim.kernels import add
from ascendsim.models.chip import load_chip
from ascendsim.models.errors import InputError

SUMMARY = """\
Op Name,Task Start Time(us),Task Duration(us),Block Dim,Input Shapes,aiv_time(us),aiv_vec_time(us),aiv_mte3_time(us)
add,1.5\t,1900.5,8,\"""8,1024\""",1890,12.25,N/A
加法,2.5\t,7.5,1,N/A,7,1,1
add,3.5\t,1234.5,8,\"""8,1024\""",1230.125,12.25,N/A
add,4.5\t,1230,8,\"""8,1024\""",1225,12.25,N/A
"""
ADD = Profile({"task_us": 1234.5, "core_us": 1230.125, "vector_us": 12.25}, "warm", 8, None)
SEMICOLONS = SUMMARY.replace(",", ";").replace(".", ",")


def read(tmp_path, content, op_name="add"):
    path = tmp_path / "op summary.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_profile(path, 48, op_name)


@pytest.mark.parametrize(
    "content",
    [
        SUMMARY,
        SUMMARY.replace("\n", ",,\r\n").encode("utf-8-sig") + b",,,,,,,,,\r\n",
        SUMMARY.encode("gbk"),
        SUMMARY.replace("\t", "").replace(",", "\t").encode("utf-16"),
        "sep=;\nTuesday's run\n\n" + SEMICOLONS,
        SEMICOLONS.replace("1234,5", "1.234,5").replace(";1230;", ";1.230;"),
        SUMMARY.replace("1234.5", '"1,234.50"').replace("1230.125", "1.230125E+03"),
        SUMMARY.replace("Op Name", "Name").replace("Task Duration", "Duration").replace("Block Dim", "Block Num"),
    ],
)
def test_a_summary_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == ADD


def test_a_single_launch_is_a_first_launch(tmp_path):
    assert read(tmp_path, SUMMARY, "加法").cache == "first-launch"


@pytest.mark.parametrize(
    ("content", "op_name", "message"),
    [
        (SUMMARY, None, r"has 2 kernels \(add, 加法\); choose one"),
        (SUMMARY, "ad", "has no kernel 'ad'"),
        (SUMMARY.replace("1234.5", "fast"), "add", r"csv:4: 'Task Duration\(us\)' is 'fast'"),
        (SUMMARY.replace("1234.5", "N/A"), "add", "csv:4: the task has no duration"),
        (SUMMARY.replace("1234.5", "1234,5"), "add", "csv:4: has 9 cells, but there are 8 columns"),
        (SUMMARY.replace("1234.5", '"1234,5"'), "add", "some numbers have a decimal point and some a decimal comma"),
        (SUMMARY.replace("1234.5,8", "1234.5,4"), "add", "csv:4: this launch has other shapes or blocks"),
        ('Op Name,Task Duration(us)\nadd,"1,234"\n', "add", "the comma may mark decimals or thousands"),
        ("Op Name,Task Duration(us)\n", None, "has no launches"),
        (b"PK\x03\x04\xff\x00", None, r"has no column 'Task Duration\(us\)'"),
    ],
)
def test_an_unusable_summary(tmp_path, content, op_name, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, op_name)


def profile_on(card, folder, **params):
    """What `msprof op` would write for the built-in add."""
    launch = add.launch(**params)
    result = ascendsim.run(launch, hw=card, timing_only=True)
    folder.mkdir()
    (folder / "OpBasicInfo.csv").write_text(
        "Op Name,Task Duration(us),Block Dim,Current Freq,\n"
        f"add,{result.task_us},{launch.block_dim},{card.clock_mhz:g},\n"
    )
    (folder / "PipeUtilization.csv").write_text(
        "block_id,sub_block_id,aiv_time(us),aiv_mte2_time(us)\n0,cube0,NA,NA\n"
        + "".join(f"0,vector0,{result.core_us * k},{result.busy_us['mte2'] * k}\n" for k in (0.9, 1.1))
    )
    return result


def test_a_folder_from_msprof_op(tmp_path):
    result = profile_on(load_chip("910b2"), tmp_path / "OPPROF", n=8192)
    for path in (tmp_path, tmp_path / "OPPROF/PipeUtilization.csv"):
        profile = read_profile(path, 48)
        assert (profile.cache, profile.block_dim, profile.clock_mhz) == ("cold", 2, 1800)
        expected = {"task_us": result.task_us, "core_us": result.core_us, "mte2_us": result.busy_us["mte2"]}
        assert profile.measured == pytest.approx(expected)


def test_calibrate_finds_a_slower_card_and_predicts_another_launch(tmp_path, capsys):
    card = load_chip("910b2", {"clock_mhz": 1500, "gm.bandwidth_gbps": 1000, "launch.cold_start_cycles": 3000})
    profile_on(card, tmp_path / "long", n=48 * 4 * 16384, tile=16384)
    profile_on(card, tmp_path / "short", n=4096)
    (tmp_path / "cases.yaml").write_text(
        "cases:\n"
        "  long: {target: add, params: {n: 3145728, tile: 16384}, profile: long}\n"
        "  short: {target: add, params: {n: 4096}, profile: short}\n"
    )
    out = tmp_path / "new/card.yaml"
    assert main(["calibrate", str(tmp_path / "cases.yaml"), "--out", str(out), "--json"]) == 0
    assert "scalar.call_cycles.ub_read" not in json.loads(capsys.readouterr().out)["values"]
    fitted = load_chip(out)
    assert fitted.clock_mhz == 1500
    assert fitted.gm.bandwidth_gbps == pytest.approx(1000, rel=0.03)
    truth, predicted = (ascendsim.run(add.launch(n=1 << 21), hw=hw, timing_only=True).task_us for hw in (card, fitted))
    assert predicted == pytest.approx(truth, rel=0.03)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "n=8192"], "was measured with 1 blocks, but add launches 2"),
        (["--fit", "gm.bandwith_gbps"], "gm.bandwidth_gbps"),
        (["--fit", "vector_cores"], "only a time, a rate or a cost can be fitted"),
        (["--out", "short/OpBasicInfo.csv"], "exists, and calibrate did not write it"),
    ],
)
def test_calibrate_refuses(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    profile_on(load_chip("910b2"), tmp_path / "short", n=4096)
    assert main(["calibrate", "add", "--profile", "short", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_a_left_out_observation_has_no_say():
    observations = [Observation({"task_us": us}, lambda values: {"task_us": values["a"]}) for us in (10, 10.4)]
    problem = Problem(observations, {"a": Prior(5, 100)})
    solution = problem.solve()
    assert solution["a"] == pytest.approx(math.sqrt(104), rel=0.002)
    assert problem.solve_without([1], solution)["a"] == pytest.approx(10, rel=0.002)
