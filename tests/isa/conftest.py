import inspect
from types import SimpleNamespace

import numpy as np
import pytest

import ascendsim
from ascendsim import ALL, DataCopyExtParams, DataCopyPadExtParams


@pytest.fixture
def on_ub():
    """Runs body(core, *tensors) with a copy of each array in UB, and gives the arrays as they are afterwards.

    `findings` names the kinds that the run must report; their messages are in `.messages`.
    """

    def run(body, *arrays, findings=(), **options):
        memory = [np.ascontiguousarray(array).ravel().view(np.uint8).copy() for array in arrays]
        answers = []

        def kernel(core, *tensors):
            local = [core.buffer(np.uint8, one.size) for one in memory]
            for ub, gm, one in zip(local, tensors, memory, strict=True):
                core.data_copy_pad(ub, gm, DataCopyExtParams(1, one.size), DataCopyPadExtParams())
            yield core.pipe_barrier(ALL)
            answer = body(core, *(ub.reinterpret_cast(array.dtype) for ub, array in zip(local, arrays, strict=True)))
            answers.append((yield from answer) if inspect.isgenerator(answer) else answer)
            yield core.pipe_barrier(ALL)
            for ub, gm, one in zip(local, tensors, memory, strict=True):
                core.data_copy_pad(gm, ub, DataCopyExtParams(1, one.size))

        result = ascendsim.run(kernel, *memory, strict=False, **options)
        assert [finding.kind for finding in result.findings] == list(findings), result.findings
        after = [one.view(array.dtype).reshape(array.shape) for one, array in zip(memory, arrays, strict=True)]
        messages = [finding.message.partition(" (core")[0] for finding in result.findings]
        return SimpleNamespace(out=after[0], arrays=after, answer=answers[0], messages=messages, result=result)

    return run


@pytest.fixture
def rng():
    return np.random.default_rng(7)
