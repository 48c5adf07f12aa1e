"""The accuracy gate. When the model gets better, lower the limits to keep it there."""

import json

import pytest

import ascendsim
from ascendsim.calibration.published import measurements
from ascendsim.calibration.validation import validate
from ascendsim.cli import main

# The mean and the worst error in task time, in percent, that `ascendsim validate --quick` may give.
LIMITS = {
    "add_flat_48c": (1.7, 6.0),
    "add_strided_48c": (1.8, 4.2),
    "copy_gm_ub": (2.4, 5.6),
    "copy_gm_ub (stress)": (23.0, 42.2),
    "add_queue_910b4": (2.1, 3.9),
    "add_tiny_910b4": (7.1, 10.0),
    "warm_relu": (3.6, 5.4),
    "warm_mul": (2.9, 6.9),
    "warm_div (stress)": (10.1, 18.3),
    "warm_equal (stress)": (0.9, 1.8),
    "warm_expand (stress)": (2.3, 5.7),
    "warm_rowsum (stress)": (3.4, 5.7),
    "warm_softmax (stress)": (18.7, 21.3),
    "fit and repeat": (2.2, 10.0),
    "stress": (7.5, 42.2),
}
MEDIAN_LIMITS = {"core_us": 3.7, "scalar_us": 17.9, "mte2_us": 6.9, "vector_us": 3.6, "mte3_us": 13.9}


def test_accuracy_is_no_worse():
    quick = validate(quick=True)
    errors = quick.task_errors()
    assert errors.keys() == LIMITS.keys()
    for group, (mean, worst) in LIMITS.items():
        assert errors[group].mean <= mean, group
        assert errors[group].worst <= worst, group
    for figure, median in MEDIAN_LIMITS.items():
        assert quick.other_errors()[figure].median <= median, figure
    for step, (measured, predicted) in quick.speedups().items():
        if step != "cores on different lines":  # the known miss, held by the limit of its rows
            assert predicted == pytest.approx(measured, rel=0.09), step
            assert predicted > 1, step


def test_short_runs_stand_for_the_full_ones():
    patterns = ["add_flat_48c.c5", "copy_gm_ub.s5", "add_queue_910b4.c8_t20480", "warm_softmax.b2"]
    short, full = validate(patterns, quick=True), validate(patterns, jobs=1)
    assert len(full.predictions) == 4
    for estimate, exact in zip(short.predictions, full.predictions, strict=True):
        assert estimate.predicted["task_us"] == pytest.approx(exact.predicted["task_us"], rel=0.02)


SMALL = {"add_ladder": {"rows": 102}, "queue_add": {"tiles": 2}, "operators": {"blocks": 2, "tiles": 3, "sharing": 1}}
KERNELS = ("add_flat_48c.c6s", "add_strided_48c.c4", "add_strided_48c.c6", "add_queue_910b4.c8_t2048")


@pytest.mark.parametrize(
    "row", [row for row in measurements() if row.id in KERNELS or row.id.endswith(".b1")], ids=lambda row: row.id
)
def test_a_rebuilt_kernel_computes_what_it_should(row):
    result = ascendsim.run(row.launch(**SMALL[row.kernel]), strict=False)
    assert result.verified
    # The published softmax stores its result with no flag after the last Cast.
    assert {finding.kind for finding in result.findings} == ({"race"} if row.family == "warm_softmax" else set())


def test_the_command(tmp_path, capsys):
    assert main(["validate", "-k", "warm_relu.b[12]", "--json", "--out", str(tmp_path)]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert [(row["id"], row["measured_us"]) for row in printed["rows"]] == [
        ("warm_relu.b1", 1.93),
        ("warm_relu.b2", 2.16),
    ]
    assert printed["rows"][0]["source"]["repository"] == "BobbyWeng/cannbot-ascendc-vs-pypto"
    assert json.loads((tmp_path / "validation.json").read_text()) == printed
    assert (tmp_path / "validation.png").read_bytes().startswith(b"\x89PNG")
    assert main(["validate", "-k", "warm_rely"]) == 2
    assert "warm_relu" in capsys.readouterr().err
