"""Operators run from their folders."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import ascendsim
from ascendsim.models.errors import InputError
from ascendsim.operators import TilingRefused, operator_launch

EXAMPLE = Path(__file__).parents[2] / "examples/operator/rms_norm"
REFERENCE = f"{EXAMPLE}/reference.py:rms_norm"
COUNT = {"a": "int32[6]:2", "b": "int32[6]"}

pytestmark = pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")


def kinds(launch):
    return [finding.kind for finding in ascendsim.run(launch, strict=False).findings]


@pytest.mark.parametrize(("rows", "n", "blocks"), [(8, 4096, 8), (97, 77, 33)])
def test_the_example_matches_its_reference(rows, n, blocks):
    inputs = {"x": "float16[{rows},{n}]:-4..4", "gamma": "float16[{n}]"}
    launch = operator_launch(EXAMPLE, inputs, attrs={"eps": "1e-5"}, reference=REFERENCE, params={"rows": rows, "n": n})
    result = ascendsim.run(launch)
    assert (result.verified, result.findings, launch.block_dim) == (True, [], blocks)


def test_an_absent_optional_input_picks_the_other_kernel():
    launch = operator_launch(EXAMPLE, {"x": np.array([[3, 4, 0, 0]], np.float32)}, attrs={"eps": 0})
    ascendsim.run(launch)
    assert launch.plan.key == 0
    np.testing.assert_allclose(launch.plan.outputs["y"], [[1.2, 1.6, 0, 0]], 1e-6)


def test_an_overridden_field_reaches_the_kernel():
    inputs = {"x": "float32[8,64]"}
    assert kinds(operator_launch(EXAMPLE, inputs, reference=REFERENCE, tiling={"rows": "{r}"}, params={"r": 8})) == []
    assert kinds(operator_launch(EXAMPLE, inputs, reference=REFERENCE, tiling={"rows": 7})) == ["mismatch"]


def test_the_tolerance_can_be_widened():
    x = np.ones((2, 8), np.float32)
    assert kinds(operator_launch(EXAMPLE, {"x": x}, expect={"y": x + 0.01})) == ["mismatch"]
    assert kinds(operator_launch(EXAMPLE, {"x": x}, expect={"y": x + 0.01}, tolerance=0.01)) == []


def test_the_example_refuses_a_row_that_is_too_long():
    with pytest.raises(TilingRefused, match="a row of 20000 does not fit in UB"):
        operator_launch(EXAMPLE, {"x": "float32[1,20000]"})


def test_lists_generated_structs_and_initial_values(zoo):
    inputs = {"xs": "float32[2]:1,2;float32[3]:10,20,30", "picks": "int64[3]:1,2,0"}
    launch = operator_launch(zoo, inputs, {"y": "[3]"}, op="Gather", expect={"y": "float32[3]:7,91,7"})
    assert not launch.auto_sync
    assert ascendsim.run(launch).verified


def test_an_output_that_is_an_input_is_updated_in_place(zoo):
    def spoiling(x, by):
        x += by
        return x

    x = np.arange(5, dtype=np.int32)
    assert ascendsim.run(operator_launch(zoo, {"x": x}, attrs={"by": 20}, op="Bump", reference=spoiling)).verified
    assert x.tolist() == [20, 21, 22, 23, 24]


@pytest.mark.parametrize(("expected", "verified"), [([0, 1], True), ([0, 2], False), ([0], False)])
def test_an_output_whose_length_the_kernel_decides(zoo, expected, verified):
    launch = operator_launch(zoo, COUNT, op="Count", reference=lambda first, second: np.array(expected))
    assert ascendsim.run(launch, strict=False).verified is verified


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"params": {"n": 1}}, "parameter 'n' is not used"),
        ({"expect": {"yy": "int32[6]:0"}}, "Count has no tensor 'yy'; did you mean 'y'?"),
        ({"expect": {"y": "int32[6]"}}, "means random values"),
        ({"reference": lambda a, b, c: a}, "takes 'c', but Count has only a, b"),
        ({"reference": lambda a: None}, "returns nothing to compare with"),
        ({"reference": lambda a: (a, a)}, "returns 2 of Count's outputs, which are y"),
    ],
)
def test_bad_expectations_are_explained(zoo, options, message):
    with pytest.raises(InputError) as error:
        operator_launch(zoo, COUNT, op="Count", **options)
    assert message in str(error.value)
