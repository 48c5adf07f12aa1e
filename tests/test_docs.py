"""Every command and example in the README and the docs runs, and every link leads somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ascendsim

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FINDINGS = re.findall(
    r"^## (\S+)\n(?:(?!^## ).)*?```diff\n(.*?)```", (ROOT / "docs/findings.md").read_text(), re.M | re.S
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def run_in_a_copy(folder, *commands):
    for name in ("benchmarks", "docs", "examples"):
        shutil.copytree(ROOT / name, folder / name)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command in commands:
        done = subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True)
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name)
def test_a_pages_examples_run(compiler, tmp_path, page):
    shell, python = ("\n".join(blocks(page, language)) for language in ("sh", "python"))
    run_in_a_copy(tmp_path, ["bash", "-euo", "pipefail", "-c", shell], [sys.executable, "-c", python])


def test_the_example_script_runs(compiler, tmp_path):
    run_in_a_copy(tmp_path, [sys.executable, "examples/load/square.py"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_kind_of_finding_has_an_example():
    sources = "".join(path.read_text() for folder in ("models", "sim") for path in (ROOT / folder).rglob("*.py"))
    raised = set(re.findall(r'(?:\.fault|\.report|\.stop|findings\.add)\(\s*"([a-z-]+)"', sources))
    assert raised == {kind for kind, _ in FINDINGS}


@pytest.mark.parametrize(("kind", "example"), FINDINGS, ids=[kind for kind, _ in FINDINGS])
def test_a_findings_example_has_that_fault_and_its_repair_has_none(compile_kernel, kind, example):
    faulty, repaired = ("\n".join(line[1:] for line in example.splitlines() if line[0] != drop) for drop in "+-")
    kernel = compile_kernel(
        f"""__global__ __aicore__ void k(float* in, float* out, bool repair) {{
        GlobalTensor<float> x, y; x.SetGlobalBuffer(in); y.SetGlobalBuffer(out);
        TPipe pipe; TBuf<> one, two; pipe.InitBuffer(one, 256); pipe.InitBuffer(two, 256);
        LocalTensor<float> a = one.Get<float>(), b = two.Get<float>();
        if (repair) {{ {repaired} }} else {{ {faulty} }} }}"""
    )
    for repair, kinds in ((False, [kind]), (True, [])):
        options = {"expect": {"out": 0} if kind == "mismatch" else None, "max_instructions": 1000, "strict": False}
        result = ascendsim.run(kernel, np.ones(256, np.float32), np.zeros(256, np.float32), repair, **options)
        assert [finding.kind for finding in result.findings] == kinds
