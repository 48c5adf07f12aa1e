"""What an operator's host code decides, without running its kernel."""

import json
import struct

import numpy as np
import pytest

from ascendsim.models.errors import InputError
from ascendsim.sim.operator.host import TilingRefused
from ascendsim.sim.operator.planner import open_operator
from ascendsim.sim.operator.project import Project

GATHER = {"xs": "float32[4];float32[5]", "picks": "int64[3]:3,-1,2"}


def line_of(path, text):
    lines = path.read_text(encoding="utf-8").splitlines()
    return f"{path}:{next(at for at, line in enumerate(lines, 1) if text in line)}"


def test_macro_tiling_is_laid_out_with_natural_alignment(plan):
    made = plan("Gather", GATHER, {"y": "[2]"})
    assert made.tiling.size == 56
    assert struct.unpack("<H6x3qf4xB7xII", made.tiling) == (2, 3, -1, 2, 1.0, 0, 48, 196_352)
    assert made.describe() == (
        "Gather  xs=float32[4];float32[5] picks=int64[3] scale=0.5 groups=[[1],[2,3]] key=10 -> y=float32[2]\n"
        "tiling key 10, 1 block, workspace 16,777,280 bytes, auto-sync off\n"
        "  tensors=2 picks=[3,-1,2] scale=1 inner.flag=0 cores=48 ub=196352"
    )
    assert made.user_workspace_bytes == 64


def test_the_chip_optional_inputs_and_attributes_reach_the_tiling(plan):
    made = plan("Gather", GATHER | {"bias": "half[1]"}, {"y": "[2]"}, "910b4", scale="2.5e-1", groups="[[],[1,2,3]]")
    fields = json.loads(json.dumps(made.to_json()))["fields"]
    assert (fields["cores"], fields["inner.flag"], fields["scale"]) == (40, 1, 0.75)


def test_a_workspace_without_the_systems_part_is_noted(plan):
    made = plan("Gather", GATHER | {"bias": "half[1]"}, {"y": "[2]"})
    assert made.user_workspace_bytes == 64
    assert "add GetLibApiWorkSpaceSize()" in made.notes[0]


def test_dtypes_follow_the_matching_combination(plan):
    made = plan("Gather", GATHER | {"xs": "int32[4]"}, {"y": "[2]"})
    assert made.outputs["y"].dtype == np.int64
    assert made.outputs["y"].tolist() == [7, 7]
    assert made.kernel.defines["DTYPE_BIAS"] == "int8_t"
    assert made.kernel.path.name == "pick.cpp"


def test_shapes_are_inferred_and_formats_prefer_nd(plan):
    made = plan("Count", {"a": "int32[3,1]", "b": "int32[5]"})
    assert (made.outputs["y"].shape, made.kernel.defines["FORMAT_Y"]) == ((3, 5), 2)
    assert plan("Count", {"a": "int32[1]@NCHW", "b": "int32[1]"}).kernel.defines["FORMAT_Y"] == 0


def test_auto_sync_and_defines_come_from_the_build_files(plan):
    count, bump = plan("Count", {"a": "int32[1]", "b": "int32[1]"}), plan("Bump", {"x": "int32[1]"}, by=3)
    assert (count.auto_sync, count.kernel.defines["FROM_CMAKE"]) == (False, 1)
    assert bump.auto_sync
    assert "FROM_CMAKE" not in bump.kernel.defines


@pytest.mark.parametrize(
    ("x", "by", "key", "entry"),
    [("float32[8]", 3, 0, "bump_all<float, 3>"), ("int32[8]", 20, 3 + (3 << 8), "bump_all<int32_t, 20>")],
)
def test_template_arguments_travel_in_the_key(plan, x, by, key, entry):
    made = plan("Bump", {"x": x}, by=by)
    assert (made.key, made.kernel.entry) == (key, entry)


def test_a_plain_struct_shows_its_fields_and_takes_overrides(plan):
    made = plan("Bump", {"x": "int32[8]"}, by=3, tiling={"kind": "-2"})
    assert struct.unpack("<bxh4xdH2xf", made.tiling) == (8, -2, 12.0, 0, 0.0)
    assert made.describe().endswith("n=8 kind=-2(set) share=12 bits=0 back=0")


@pytest.mark.parametrize("real", [0.1, -2049.0, 2051.0, 65519.0, 65520.0, 3e-8, 6e-5, 1e30])
def test_host_half_rounds_as_numpy_does(plan, real):
    fields = plan("Bump", {"x": "int32[8]"}, by=3, real=real).fields
    with np.errstate(over="ignore"):
        wanted = np.float32(real).astype(np.float16)
    assert (fields["bits"], fields["back"]) == (wanted.view(np.uint16), wanted)


@pytest.mark.parametrize(
    ("x", "mode", "source", "said"),
    [
        ("int32[101]", "good", "MostRows()", '101 is "too" many'),
        ("int32[8]", "bad", '"bad"', "invalid value of mode: bad; expected good"),
        ("int32[8]", "mute", '"mute"', "gives up here, and logs no reason"),
        ("int32[8]", "print", None, "no luck"),
    ],
)
def test_a_refusal_passes_on_the_operators_own_words(plan, zoo, x, mode, source, said):
    with pytest.raises(TilingRefused) as error:
        plan("Bump", {"x": x}, by=3, mode=mode)
    place = f"{line_of(zoo / 'op_host/zoo.cpp', source)}: " if source else ""
    assert str(error.value) == f"Bump's tiling function refuses x={x} -> x={x}:\n  {place}{said}"


def test_a_crash_in_the_tiling_names_its_line(plan, zoo):
    with pytest.raises(InputError) as error:
        plan("Bump", {"x": "int32[0]"}, by=3)
    assert str(error.value) == f"{line_of(zoo / 'op_host/zoo.cpp', 'divides')}: Bump's tiling function divided by zero"


def test_reading_values_without_declaring_it_is_noted(plan):
    assert plan("Gather", GATHER, {"y": "[2]"}).notes == []
    assert "needs ValueDepend" in plan("Bump", {"x": "float32[8]"}, by=3, mode="peek").notes[0]


@pytest.mark.parametrize(
    ("op", "inputs", "options", "message"),
    [
        (None, {}, {}, "holds several operators; name one of Gather, Bump, Count with --op"),
        ("Bump", {"xx": "int32[1]"}, {}, "Bump has no input 'xx'; did you mean 'x'?"),
        ("Bump", {}, {}, "Bump needs more inputs, such as --input 'x=float32[8,256]'"),
        ("Bump", {"x": "int32[1]"}, {}, "Bump needs --attr by=VALUE, of type Int"),
        ("Bump", {"x": "int32[1]"}, {"by": "2.5"}, "attribute by: '2.5' is not a whole number"),
        (
            "Bump",
            {"x": "int8[1]"},
            {"by": 3},
            "does not support x=int8, x=int8; its OpDef has (float32, float32), (int32,",
        ),
        ("Bump", {"x": "int32[1];int32[1]"}, {"by": 3}, "input 'x' of Bump is one tensor, not a list"),
        ("Bump", {"x": "int32[1]"}, {"by": 3, "outputs": {"x": "[2]"}}, "output 'x' is input 'x'"),
        ("Bump", {"x": "int32[1]"}, {"by": 5}, "builds no kernel for tiling key 515 (T=int32_t, BY=5)"),
        ("Bump", {"x": "int32[1]"}, {"by": 6}, "6 is not a declared value of template argument 2"),
        ("Bump", {"x": "int32[1]"}, {"by": 3, "tiling": {"n": 200}}, "tiling field n: 200 does not fit int8"),
        ("Bump", {"x": "int32[1]"}, {"by": 3, "tiling": {"shar": 1}}, "no field 'shar'; did you mean 'share'?"),
        ("Gather", GATHER, {}, "Gather infers no shape for 'y'; give it, as in --output 'y=[8,256]'"),
        ("Gather", GATHER, {"key": 12, "outputs": {"y": "[2]"}}, "no branch for tiling key 12, only for 9, 10, 11"),
        ("Count", {"a": "int32[2]", "b": "int32[3]"}, {}, "shapes [2] and [3] do not broadcast"),
    ],
)
def test_bad_requests_are_explained(plan, op, inputs, options, message):
    with pytest.raises(InputError) as error:
        plan(op, inputs, **options)
    assert message in str(error.value)


def test_an_edit_is_picked_up_and_nothing_else_rebuilds(zoo):
    first = open_operator(zoo, "ascend910b", "Count")
    assert open_operator(zoo, "ascend910b", "Count") is first
    (zoo / "op_kernel/count.cpp").touch()
    assert not first.is_current()


def test_a_folder_without_host_code_is_no_project(tmp_path):
    with pytest.raises(InputError, match="has the folders op_host and op_kernel"):
        Project(tmp_path)
