from pathlib import Path
from xml.etree import ElementTree

import pytest

import ascendsim


@pytest.fixture
def suite(cli, double, write):
    """A suite whose baseline is up to date."""
    path = write("suite.yaml", "defaults: {target: double.py}\ncases:\n  big: {}\n  small: {params: {n: 64}}\n")
    assert cli("bench", path, "--update").status == 0
    return path


def statuses(done):
    return {case["name"]: case["status"] for case in done.json["cases"]}


def test_the_built_in_kernels_keep_their_baseline():
    report = ascendsim.bench(Path(__file__).parents[2] / "benchmarks/regression/suite.yaml")
    assert {verdict.status for verdict in report.verdicts} == {"ok"}, report.summary()


def test_removing_the_second_buffer_fails_and_names_the_cause(cli, suite, double, edit, tmp_path):
    edit(double, "buffers=2", "buffers=1")
    done = cli("bench", suite, "--markdown", "out/bench.md", "--junit", "out/bench.xml")
    assert done.status == 1
    for text in (done.out, (tmp_path / "out/bench.md").read_text()):
        assert "big: slower by " in text
        assert "double.py:8 makes 1 buffer, not 2: loads = core.queue(VECIN, buffers=1" in text
        assert "hidden behind compute fell" in text
        assert "  mte2 waits " in text
        assert "double.py:12 (mte2) waits " in text
    big, small = ElementTree.parse(tmp_path / "out/bench.xml").iter("testcase")
    assert big.find("failure").get("type") == "slower"
    assert small.find("failure") is None

    assert cli("bench", suite, "--tolerance", "500%").status == 0
    assert cli("bench", suite, "--update").status == 0
    edit(double, "buffers=1", "buffers=2")
    done = cli("bench", suite, "--json")
    assert (done.status, statuses(done)["big"]) == (0, "faster")


def test_more_work_names_its_pipe_and_line_even_after_the_lines_move(cli, suite, double, edit):
    edit(double, "import ascendsim\n", "import ascendsim\n\n\n")
    before = suite.with_suffix(".baseline.yaml").read_text()
    cli("bench", suite, "--update")
    assert suite.with_suffix(".baseline.yaml").read_text() == before

    edit(double, "spins=4", "spins=40")
    out = cli("bench", suite).out
    assert "  vector is busy " in out
    assert "double.py:20 (vector) is busy " in out
    assert "in 640 calls where there were 64: core.muls(b, a, factor, count)" in out


def test_a_case_without_a_baseline_fails_until_it_is_added(cli, suite, edit):
    edit(suite, "  small:", "  new: {block_dim: 2, set: {gm: {bandwidth_gbps: 100}}}\n  small:")
    done = cli("bench", suite, "--json")
    assert (done.status, statuses(done)) == (1, {"big": "ok", "new": "no baseline", "small": "ok"})
    assert cli("bench", suite, "--update", "-k", "n*").status == 0
    assert cli("bench", suite).status == 0


def test_a_new_warning_fails_and_an_accepted_one_does_not(cli, suite, double, edit):
    edit(double, "core.data_copy(a, x[at:], count)", "core.data_copy(a, x[at:], count + 1)")
    done = cli("bench", suite, "--json")
    assert (done.status, statuses(done)["big"]) == (1, "new finding")
    assert "truncated-copy" in done.json["cases"][0]["causes"][0]
    cli("bench", suite, "--update")
    assert cli("bench", suite).status == 0


@pytest.mark.parametrize(("params", "status"), [("{cheat: true}", 1), ("{tlie: 1}", 2)])
def test_a_broken_case_never_reaches_the_baseline(cli, suite, edit, params, status):
    before = suite.with_suffix(".baseline.yaml").read_text()
    edit(suite, "{n: 64}", params)
    assert cli("bench", suite).status == cli("bench", suite, "--update").status == status
    assert suite.with_suffix(".baseline.yaml").read_text() == before


def test_a_damaged_baseline_is_refused_until_it_is_rewritten(cli, suite, edit):
    edit(suite.with_suffix(".baseline.yaml"), "  small:\n", "<<<<<<< HEAD\n  small:\n")
    done = cli("bench", "suite.yaml")
    assert done.status == 2
    assert done.err.startswith("ascendsim: suite.baseline.yaml:")
    assert cli("bench", suite, "--update", "-k", "big").status == 2
    assert cli("bench", suite, "--update").status == cli("bench", suite).status == 0


def test_names_stay_text_in_the_reports(suite, edit):
    edit(suite, "  big:", '  "<b>a|b</b>\\x01":')
    report = ascendsim.bench(suite)
    assert r"| \<b\>a\|b\</b\>" in report.markdown()
    assert next(ElementTree.fromstring(report.junit()).iter("testcase")).get("name") == "<b>a|b</b>\ufffd"
