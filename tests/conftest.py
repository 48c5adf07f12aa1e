import os
import shutil
from pathlib import Path

import pytest

import ascendsim

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def _build_cache(tmp_path_factory):
    """Tests neither use nor fill the user's own cache."""
    os.environ["ASCENDSIM_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def compiler():
    if not any(map(shutil.which, ("c++", "g++", "clang++"))):
        pytest.skip("needs a C++ compiler")


@pytest.fixture(params=["g++", "clang++"])
def each_compiler(request, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    monkeypatch.setenv("CXX", request.param)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs reference material that is not part of the project")
    return SHARED


@pytest.fixture
def compile_kernel(compiler, tmp_path):
    """Loads source text as kernel.cpp. Its first line is line 1: the include comes from the prelude."""

    def load(text, **options):
        path = tmp_path / "kernel.cpp"
        path.write_text(text, encoding="utf-8")
        return ascendsim.load(path, prelude="using namespace AscendC;", **options)

    return load
