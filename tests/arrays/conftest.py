"""Each test that takes `arrays` runs on NumPy, on PyTorch's CPU and, given a GPU, on CuPy and CUDA PyTorch.

A kernel takes seconds to compile, so the tests share one cache and keep to few kernels.
"""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest
from codegen.toolchains import required_module

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Arrays:
    """Copies between NumPy and the library under test."""

    put: Callable
    get: Callable


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "kernels"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ATOMSMITH_CACHE", str(folder))
        patch.setenv("TORCHINDUCTOR_CACHE_DIR", str(folder.with_name("inductor")))
        patch.setenv("PYTHONPATH", str(ROOT / "generator"), prepend=os.pathsep)
        # conda-forge's older PyTorch looks for its headers there when it compiles.
        patch.setenv("CONDA_PREFIX", sys.base_prefix)
        yield folder


@pytest.fixture(scope="session")
def torch():
    return required_module("torch")


@pytest.fixture(scope="session")
def cuda_torch(torch):
    if not torch.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")
    return torch


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    """One of PyTorch's."""
    request.getfixturevalue("torch" if request.param == "cpu" else "cuda_torch")
    return request.param


@pytest.fixture(
    params=["numpy", "torch", *(pytest.param(name, marks=pytest.mark.gpu) for name in ("cupy", "cuda_torch"))]
)
def arrays(request):
    if request.param == "numpy":
        return Arrays(lambda array: array.copy(), lambda array: array.copy())
    library = request.getfixturevalue(request.param)
    if request.param == "cupy":
        return Arrays(library.array, library.asnumpy)
    device = "cpu" if request.param == "torch" else "cuda"
    return Arrays(
        lambda array: library.from_numpy(array.copy()).to(device), lambda tensor: tensor.cpu().numpy().copy()
    )
