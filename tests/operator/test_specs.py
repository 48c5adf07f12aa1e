import ml_dtypes
import numpy as np
import pytest

from ascendsim.models.errors import InputError
from ascendsim.sim.operator.specs import Reader, attribute


@pytest.fixture
def read(tmp_path):
    return lambda text, name="x", seed=0, **params: Reader(params, tmp_path, seed).tensors(name, text, True)[0].values


def test_shapes_take_parameters_and_arithmetic(read):
    assert read("half[{2*n+1}, 1e3, {n//2}]", n=4).shape == (9, 1000, 2)
    assert read("half[{ceil_div(n, 3)},{align_up(n, 3)},{max(n, 2)}]", n=4).shape == (2, 6, 4)
    assert read("{t}[]", t="bf16").dtype == ml_dtypes.bfloat16


def test_values_are_listed_filled_or_drawn_from_a_range(read):
    assert read("int64[2,2]:1,-2,3,9007199254740993").tolist() == [[1, -2], [3, 9007199254740993]]
    assert read("float32[3]:-inf").tolist() == [-np.inf] * 3
    assert set(read("int8[500]:-2..1").tolist()) == {-2, -1, 0, 1}
    assert set(read("bool[64]").tolist()) == {False, True}
    drawn = read("float32[999]:0.5..2")
    assert 0.5 <= drawn.min() < 0.6 < 1.9 < drawn.max() <= 2


def test_random_values_depend_on_the_name_and_the_seed_alone(read):
    assert read("int32[9]").tolist() == read("int32[9]").tolist()
    assert read("int32[9]").tolist() != read("int32[9]", name="y").tolist()
    assert read("int32[9]").tolist() != read("int32[9]", seed=1).tolist()


@pytest.mark.parametrize("array", [np.arange(6, dtype=">i4").reshape(2, 3).T, np.arange(3).astype(ml_dtypes.bfloat16)])
def test_files_load_as_native_row_major_arrays(read, tmp_path, array):
    np.save(tmp_path / "my x.npy", array)
    loaded = read("my x.npy")
    assert (loaded.tolist(), loaded.dtype.name) == (array.tolist(), array.dtype.name)
    assert loaded.flags.c_contiguous
    assert loaded.dtype.isnative


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("float16", "neither a .npy file nor a dtype and shape"),
        ("flaot16[2]", "did you mean 'float16'"),
        ("int8[2.5]", "'2.5' is not a whole number"),
        ("int8[-1]", "is not a shape"),
        ("int8[1e6,1e6]", "larger than the limit of 4 GiB"),
        ("int8[{n}]", "'n' has no value"),
        ("int8[{open('f')}]", "cannot work out"),
        ("int8[{1//0}]", "divides by zero"),
        ("int8[3]:1,2", "2 values do not fill the shape"),
        ("int8[3]:0..300", "300 does not fit int8"),
        ("half[3]:1e6", "1000000 does not fit float16"),
        ("half[3]:2..1", "not a range"),
        ("half[3]@NZ9", "unknown format"),
        ("none.npy", "none.npy: No such file"),
        ("text.npy", "text.npy: not a readable .npy file"),
    ],
)
def test_bad_specs_name_the_tensor_and_the_cause(read, tmp_path, text, message):
    (tmp_path / "text.npy").write_text("1,2,3,4,5,6,7,8")
    with pytest.raises(InputError) as error:
        read(text)
    assert str(error.value).startswith("x: ")
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("kind", "given", "value"),
    [
        ("Bool", "False", False),
        ("Int", "1e3", 1000),
        ("Float", "0.25", 0.25),
        ("String", "1e3", "1e3"),
        ("ListInt", "[1, -2]", [1, -2]),
        ("ListInt", 3, [3]),
        ("ListFloat", "", []),
        ("ListListInt", "[[1],[2,3]]", [[1], [2, 3]]),
    ],
)
def test_attributes_take_the_type_of_the_definition(kind, given, value):
    assert repr(attribute(kind, given)) == repr(value)
