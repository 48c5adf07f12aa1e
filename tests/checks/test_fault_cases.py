"""Each file in faults/ names its finding on its first line, marks its lines with `// !`, and is repaired by -DFIXED."""

import re
from pathlib import Path

import numpy as np
import pytest

import ascendsim

CASES = sorted((Path(__file__).parent / "faults").glob("*.cpp"))


def run(path, **defines):
    kind, blocks, auto_sync = re.match(r"// finding: (\S+); blocks: (\d+); auto_sync: (\w+)", path.read_text()).groups()
    x = np.arange(4096, dtype=np.float32)
    y, work = np.zeros_like(x), np.zeros_like(x)
    kernel = ascendsim.load(path, defines=defines)
    result = ascendsim.run(kernel, x, y, work, block_dim=int(blocks), auto_sync=auto_sync == "on", strict=False)
    return kind, [finding for finding in result.findings if finding.severity != "note"], np.array_equal(y, 2 * x)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_fault_is_found_at_its_lines_and_the_repair_is_clean(compiler, path):
    kind, findings, is_right = run(path)
    if kind == "none":
        assert (findings, is_right) == ([], True)
    else:
        marked = {(str(path), at) for at, text in enumerate(path.read_text().splitlines(), 1) if "// !" in text}
        assert any(finding.kind == kind and marked <= set(finding.locations) for finding in findings)
    assert run(path, FIXED=1)[1:] == ([], True)
