"""Seeded random kernels, with one call on each line and the bytes that each call touches worked out naively."""

import random
from dataclasses import dataclass, field

import numpy as np

import ascendsim

PIPES = ["S", "MTE2", "V", "MTE3"]
GM_BYTES = 4096


@dataclass
class Step:
    text: str
    pipe: str
    kind: str = "work"  # or set, wait, barrier, all, sync-all
    flag: tuple = ()
    reads: set = field(default_factory=set)  # of (memory, byte)
    writes: set = field(default_factory=set)
    line: int = 0


def _bytes(memory, starts, length):
    return {(memory, start + at) for start in starts for at in range(length)}


def _copy(rng, loads, gm_base):
    ub, gm = 32 * rng.randrange(40), gm_base + 2 * rng.randrange(400)
    bursts, length, gm_gap, ub_gap = rng.randint(1, 3), 2 * rng.randint(1, 24), 2 * rng.randrange(40), rng.randrange(3)
    padded = -(-length // 32) * 32
    in_gm = _bytes("gm", [gm + at * (length + gm_gap) for at in range(bursts)], length)
    in_ub = _bytes("ub", [ub + at * (padded + 32 * ub_gap) for at in range(bursts)], padded if loads else length)
    local, remote = f"ub[{ub // 2}:]", f"gm[{gm // 2}:]"
    if loads:
        text = f"core.data_copy_pad({local}, {remote}, Ext({bursts}, {length}, {gm_gap}, {ub_gap}), Pad())"
        return Step(text, "MTE2", reads=in_gm, writes=in_ub)
    text = f"core.data_copy_pad({remote}, {local}, Ext({bursts}, {length}, {ub_gap}, {gm_gap}))"
    return Step(text, "MTE3", reads=in_ub, writes=in_gm)


def _vector(rng):
    mask, repeats = rng.choice([0x5555, 0xAAAA, 0xFF, 0xFF00, 0xFFFF_0000, 0x1_0001]), rng.randint(1, 2)
    lanes = [lane for lane in range(32) if mask >> lane & 1]
    (dst, dst_stride), (src, src_stride) = [(32 * rng.randrange(40), rng.randint(1, 2)) for _ in range(2)]

    def touched(base, stride):
        starts = [
            base + 256 * r + 32 * stride * (lane // 16) + 2 * (lane % 16) for r in range(repeats) for lane in lanes
        ]
        return _bytes("ub", starts, 2)

    text = f"core.adds(ub[{dst // 2}:], ub[{src // 2}:], 1, [{mask}, 0], {repeats}, Unary({dst_stride}, {src_stride}))"
    return Step(text, "V", reads=touched(src, src_stride), writes=touched(dst, dst_stride))


def _scalar(rng):
    at = rng.randrange(640)
    if rng.random() < 0.5:
        return Step(f"core.get_value(ub, {at})", "S", reads=_bytes("ub", [2 * at], 2))
    return Step(f"core.set_value(ub, {at}, 3)", "S", writes=_bytes("ub", [2 * at], 2))


def _flag(source, target, event_id):
    flag = source, target, event_id
    return [
        Step(f"yield core.{kind}_flag({source}, {target}, {event_id})", pipe, kind, flag)
        for kind, pipe in (("set", source), ("wait", target))
    ]


def random_block(rng, length, care, gm_base=0, sync_alls=0):
    """`care` is the chance that a call is synchronised with the one before it. It never hangs."""
    steps, previous = [], None
    for _ in range(length):
        step = rng.choice(
            [
                lambda: _copy(rng, True, gm_base),
                lambda: _copy(rng, False, gm_base),
                lambda: _vector(rng),
                lambda: _scalar(rng),
            ]
        )()
        if previous and rng.random() < care:
            if rng.random() < 0.1:
                steps.append(Step("yield core.pipe_barrier(ALL)", "S", "all"))
            elif previous.pipe != step.pipe:
                pair = _flag(previous.pipe, step.pipe, rng.randrange(2))
                if step.pipe != "S" and rng.random() < 0.3:  # the wait, and the work behind it, are issued first
                    steps += [pair[1], step, pair[0]]
                    previous = step
                    continue
                steps += pair
            elif step.pipe != "S":
                steps.append(Step(f"yield core.pipe_barrier({step.pipe})", step.pipe, "barrier"))
        steps.append(step)
        previous = step
        if sync_alls and rng.random() < 0.3:
            steps.append(Step("yield core.sync_all()", "S", "sync-all"))
            sync_alls -= 1
    return steps + [Step("yield core.sync_all()", "S", "sync-all") for _ in range(sync_alls)]


def random_launch(seed, length, cores):
    """A launch, and each block's steps."""
    rng = random.Random(seed)
    care, sync_alls = rng.choice([0.7, 0.9, 0.97]), rng.randrange(3) * (cores > 1)
    blocks = [random_block(rng, length, care, rng.randrange(3) * 700, sync_alls) for _ in range(cores)]
    lines = ["def kernel(core, gm):", "    ub = core.local_tensor(np.int16, 0, 2048)"]
    for number, steps in enumerate(blocks):
        lines.append(f"    if core.block_idx == {number}:")
        for step in steps:
            lines.append(f"        {step.text}")
            step.line = len(lines)
    names = {name: getattr(ascendsim, name) for name in [*PIPES, "ALL"]}
    names |= {
        "Ext": ascendsim.DataCopyExtParams,
        "Pad": ascendsim.DataCopyPadExtParams,
        "Unary": ascendsim.UnaryRepeatParams,
        "np": np,
    }
    exec(compile("\n".join(lines), "random_kernel.py", "exec"), names)
    return ascendsim.Launch(names["kernel"], np.arange(GM_BYTES // 2, dtype=np.int16), block_dim=cores), blocks
