import struct

import numpy as np
import pytest

import ascendsim

SOURCE = """\
#include "kernel_operator.h"
namespace plans {
struct Part { uint8_t flag; int64_t rows; };
struct Plan { bool on; half scale; uint32_t sizes[3]; Part parts[2]; float eps = 1; bfloat16_t bias; };
}
struct Pair { int16_t a; double b; };
extern "C" __global__ __aicore__ void many(GM_ADDR x, GM_ADDR y, GM_ADDR list, GM_ADDR bias, uint16_t count, Pair pair,
                                           __gm__ int32_t* indices, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(plans::Plan);
    AscendC::printf("%d %d %d\\n", count, pair.a, (int)pair.b);
}
"""
LAUNCH = """\
source: many.cpp
parameters: {n: 6, twice: "{2 * n}"}
block_dim: vector_cores // 16
arguments:
  count: twice + block_dim
  x: {dtype: int16, shape: [2, n // 2], file: x.bin}
  y: {same_as: x, expect: {file: x.bin}}
  list: [{file: a.npy}, {dtype: half, shape: 3, fill: [1, 2.5, -inf]}]
  bias: null
  pair: {fields: {a: -3, b: 1e3}}
  indices: {dtype: int32, shape: [1e3], random: [5, n]}
  workspace: {workspace: 32 * n}
  tiling:
    fields:
      on: true
      scale: 0.5
      sizes: [1, n, 0x10]
      parts: [{flag: 1, rows: -2}, {flag: 255, rows: 1 << 40}]
      eps: 1e-5
      bias: 1
"""


@pytest.fixture
def many(compiler, write, tmp_path):
    write("many.cpp", SOURCE)
    (tmp_path / "x.bin").write_bytes(struct.pack("<6h", *range(6)))
    np.save(tmp_path / "a.npy", np.arange(4, dtype=">f4").reshape(2, 2).T)
    return write("many.yaml", LAUNCH)


def test_every_form_of_argument(many, each_compiler):
    launch = ascendsim.read_launch(many)
    x, y, tensors, bias, _, _, indices, workspace, tiling = launch.arguments
    assert x.tolist() == [[0, 1, 2], [3, 4, 5]]
    assert y is x
    assert [tensor.tolist() for tensor in tensors] == [[[0, 2], [1, 3]], [1, 2.5, -np.inf]]
    assert (bias, workspace.nbytes, indices.size, set(indices)) == (None, 192, 1000, {5, 6})
    assert tiling.tobytes() == struct.pack("<?xe3IB7xqB7xqfH2x", 1, 0.5, 1, 6, 16, 1, -2, 255, 1 << 40, 1e-5, 0x3F80)
    result = ascendsim.run(launch)
    assert (result.verified, result.run.printed) == (True, "15 -3 1000\n" * 3)


def test_defaults_may_build_on_each_other(many):
    assert ascendsim.Target(many).defaults(ascendsim.load_chip()) == {"n": 6, "twice": 12}


def test_block_dim_option_reaches_the_expressions(cli, many):
    assert cli("run", many, "--block-dim", "1", "-p", "twice=20").out.startswith("21 -3 1000\nmany on")


def test_random_data_depends_on_the_seed_alone(many, edit):
    first, again = (ascendsim.read_launch(many).arguments[6] for _ in range(2))
    edit(many, "source:", "seed: 1\nsource:")
    assert first.tolist() == again.tolist() != ascendsim.read_launch(many).arguments[6].tolist()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("source:", "version: 2\nsource:", ": format version 2 is unknown; this release reads version 1"),
        ("many.cpp", "few.cpp", ":1: 'source': there is no file few.cpp"),
        ("vector_cores // 16", "cores", ":3: 'block_dim': 'cores' has no value; did you mean 'vector_cores'?"),
        ("twice + block_dim", "70000", ":5: 'arguments.count': 70000 does not fit uint16"),
        ("twice + block_dim", "null", ":5: 'arguments.count': its type is uint16_t, so it takes a number"),
        ("[2, n // 2]", "[2, n]", ":6: 'arguments.x.file': x.bin has 12 bytes, but int16[2,6] takes 24"),
        ("{file: a.npy}", "{file: a.npy, dtype: half}", ":8: 'arguments.list[0].file': a.npy holds float32[2,2], not"),
        ("  bias: null\n", "", ": 'arguments' lacks bias, which many(x, y,"),
        ("[1e3]", "[1e6, 1e6]", ":11: 'arguments.indices.shape': int32[1000000, 1000000] is larger than the limit"),
        ("random:", "randon:", ":11: unknown key 'arguments.indices.randon'; did you mean"),
        ("      eps: 1e-5\n", "", ":13: 'arguments.tiling': the struct's field eps must be given"),
        ("scale: 0.5", "scael: 1", ":16: 'arguments.tiling.fields.scael': the struct has no such field; did you mean"),
        ("[1, n, 0x10]", "[1, n]", ":17: 'arguments.tiling.fields.sizes': holds 3 values, not 2"),
    ],
)
def test_mistakes_are_placed(cli, many, edit, old, new, message):
    edit(many, old, new)
    done = cli("run", "many.yaml")
    assert done.status == 2
    assert done.err.startswith(f"ascendsim: many.yaml{message}")


def test_the_example_as_windows_saves_it(cli, scale):
    for path in (scale, scale.with_suffix(".cpp"), scale.with_name("reference.py")):
        comment = "// 缩放\n" if path.suffix == ".cpp" else "# 缩放\n"
        path.write_text(comment + path.read_text().replace("1000003", "1e4"), encoding="utf-8-sig", newline="\r\n")
    found = cli("run", scale, "--json").json
    assert (found["verified"], found["block_dim"], found["written_bytes"]) == (True, 3, 40_000)

    scale.with_name("reference.py").write_text("def scaled(x, tileLength):\n    x *= 2\n    return x\n")
    assert cli("run", scale, "--json").json["verified"] is False


def test_init_writes_a_file_that_runs_and_never_overwrites(cli, many, tmp_path):
    assert "many.yaml already exists" in cli("init", "many.cpp").err
    assert many.read_text() == LAUNCH
    assert cli("init", "many.cpp", "-o", "launches/new.yaml").status == 0
    text = (tmp_path / "launches/new.yaml").read_text()
    for line in ("source: ../many.cpp", "indices: {dtype: int32,", "parts[1].rows: ", "sizes: n  # uint32_t[3]"):
        assert line in text
    assert cli("run", "launches/new.yaml").status == 0
