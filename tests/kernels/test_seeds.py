"""The public kernels that the built-in ones mirror, run as they are. Their licence keeps them out of the project."""

import numpy as np
import pytest

import ascendsim
from ascendsim.kernels import BUILT_IN


@pytest.fixture
def seed(shared, compiler):
    folder = shared / "seeds"
    return lambda name, **options: ascendsim.load(folder / name, include_dirs=[folder / "include"], **options)


def big_and_small(n, cores, tile):
    """The elements, tile count and last tile of a small core and of a big one, and how many cores are big."""
    blocks, big_cores = divmod(-(-n // 8), cores)
    sizes = [8 * blocks, 8 * blocks + 8]
    return sizes, [-(-size // tile) for size in sizes], [(size - 1) % tile + 1 for size in sizes], big_cores


def pack_tiling(n, cores, tile):
    sizes, loops, tails, big_cores = big_and_small(n, cores, tile)
    return np.array([*sizes, tile, *tails, *loops, big_cores, n], np.uint64)


def native_launch(name, seed, python):
    arguments, cores = python.arguments, python.block_dim
    if name == "launch_blocking":
        kernel = seed("launch_blocking.cpp")
    elif name == "csrot":
        kernel = seed("csrot.cpp")
        arguments = (*arguments[:2], None, np.array([arguments[2:]], "i4,f4,f4"))
    elif name == "sswap":
        kernel, (x, y, n, tile) = seed("sswap.cpp"), arguments
        per_core = n // cores // 8 * 8
        arguments = x, y, None, np.array([n, per_core, n - per_core * cores, tile], np.uint32)
    elif name == "pack_v2":
        kernel, (n, tile) = seed("pack_v2_entry.cpp"), arguments[3].item()
        arguments = (*arguments[:3], pack_tiling(n, cores, tile))
    else:
        kernel, (blocks, tile) = seed("bitwise_and_entry.cpp", defines={"DTYPE_X1": "int32_t"}), arguments[3].item()
        sizes, loops, tails, big_cores = big_and_small(8 * blocks, cores, tile)
        fields = [*sizes, *loops[::-1], tile, *tails, big_cores, 2 * tile, 2 * tails[0], 2 * tails[1]]
        arguments = (*arguments[:3], np.array(fields, np.uint64))
    return ascendsim.Launch(
        kernel, *arguments, block_dim=cores, expect=python.expect, names=[*python.names[:3], "tiling"]
    )


def pipe_streams(result):
    """Every copy, vector instruction, flag and barrier, with its size, in program order."""
    trace = result.run.trace
    ops = [trace.ops[number] for number in trace.op]
    return [
        (block, op.name, op.pipe, op.flag, op.nbytes if op.name != "GetTilingData" else 0)
        for block, op in zip(trace.block, ops, strict=True)
        if op.pipe or op.kind != "work"
    ]


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("launch_blocking", {"loop": 3}),
        ("csrot", {"n": 120_011}),
        ("sswap", {"n": 1_300_003}),
        ("pack_v2", {"n": 8 * 3 * 6136}),  # whole tiles, where the original is right
        ("bitwise_and", {"n": 1_000_003}),
    ],
)
def test_a_seed_verifies_and_matches_its_python_version(seed, each_compiler, name, parameters):
    native = ascendsim.run(native_launch(name, seed, BUILT_IN[name](**parameters)))
    python = ascendsim.run(BUILT_IN[name](**parameters))
    assert native.verified
    assert [str(finding) for finding in native.findings if finding.severity != "note"] == []
    assert pipe_streams(native) == pipe_streams(python)
    assert native.task_us == pytest.approx(python.task_us, rel=0.02)


def run_pack(seed, n, cores, tile, block_dim):
    x, y = np.arange(n, dtype=np.float32), -np.arange(n, dtype=np.float32)
    arguments = x, y, np.zeros(2 * n, np.float32), pack_tiling(n, cores, tile)
    expect = {"z": np.stack([x, y], axis=1)}
    return ascendsim.run(seed("pack_v2_entry.cpp"), *arguments, block_dim=block_dim, expect=expect, strict=False)


def test_the_original_pack_reads_its_last_tile_from_the_wrong_place(seed, shared):
    (finding,) = run_pack(seed, n=24, cores=1, tile=16, block_dim=1).findings
    assert finding.kind == "mismatch"
    assert "16 of the 48 elements of 'z' are wrong: 32 to 47" in finding.message
    lines = (shared / "seeds/pack_v2l.h").read_text().splitlines()
    assert "DataCopy(zGm" in lines[finding.locations[0].line - 1]


@pytest.mark.parametrize(
    ("n", "cores", "kinds"),
    [
        (24, 1, {"ub-overflow", "out-of-bounds"}),
        (16_384, 8, {"ub-overflow"}),
        (65_472, 8, {"ub-overflow", "mismatch"}),
        (131_072, 8, {"ub-overflow", "mismatch", "out-of-bounds"}),
    ],
)
def test_the_original_pack_with_its_own_tiling(seed, n, cores, kinds):
    findings = run_pack(seed, n, cores, tile=8176, block_dim=8).findings
    assert {finding.kind for finding in findings if finding.severity != "note"} == kinds
