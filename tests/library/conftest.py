import numpy as np
import pytest

import ascendsim
from ascendsim.models.isa.types import DataCopyExtParams, DataCopyPadExtParams
from ascendsim.models.pipes import ALL


@pytest.fixture
def on_chip():
    """Runs `body(core, *tensors)` on copies of the arrays in UB, and returns them as it left them.

    With `findings`, the result comes back instead, and need not be clean.
    """

    def run(body, *arrays, findings=False, **options):
        arrays = [np.array(array) for array in arrays]

        def kernel(core, *in_gm):
            tensors = [core.buffer(array.dtype, array.size) for array in arrays]
            for tensor, source, array in zip(tensors, in_gm, arrays, strict=True):
                core.data_copy_pad(tensor, source, DataCopyExtParams(1, array.nbytes), DataCopyPadExtParams())
            yield core.pipe_barrier(ALL)
            body(core, *tensors)
            yield core.pipe_barrier(ALL)
            for tensor, target, array in zip(tensors, in_gm, arrays, strict=True):
                core.data_copy_pad(target, tensor, DataCopyExtParams(1, array.nbytes))

        result = ascendsim.run(kernel, *arrays, strict=False, **options)
        if findings:
            return result
        assert [str(finding) for finding in result.findings] == []
        return arrays

    return run


@pytest.fixture
def normal():
    generator = np.random.default_rng(7)
    return lambda *shape, dtype=np.float32: generator.standard_normal(shape).astype(dtype)
