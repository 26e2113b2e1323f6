"""CuPy and PyTorch find the headers through `atomsmith.get_include()`."""

import sys
from pathlib import Path

import pytest

import atomsmith

KERNELS = Path(__file__).parent / "kernels"

# What torch.utils.cpp_extension passes to nvcc.
PYTORCH_FLAGS = [
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
    "--expt-relaxed-constexpr",
]

SCATTER_MAX = (KERNELS / "cupy.cu").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def torch():
    module = pytest.importorskip("torch")
    if not module.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")
    return module


def test_get_include_needs_only_the_standard_library(run):
    package = str(Path(atomsmith.__file__).parents[1])
    script = "import atomsmith; print(atomsmith.get_include())"
    include = run(sys.executable, "-S", "-c", script, PYTHONPATH=package).strip()
    assert Path(include, "atomsmith/atomic.hpp").is_file()


def test_the_kernels_compile_with_the_flags_of_pytorch(run, tmp_path):
    options = ["-std=c++17", "-arch=sm_90", "-ptx", f"-I{atomsmith.get_include()}", *PYTORCH_FLAGS]
    assert run("nvcc", *options, KERNELS / "extension.cu", "-o", tmp_path / "out.ptx") == ""
    ptx = (tmp_path / "out.ptx").read_text()
    assert "add.noftz.f16x2" in ptx and "add.noftz.bf16x2" in ptx


@pytest.mark.gpu
@pytest.mark.parametrize("debug", [(), ("-G",)], ids=["release", "debug"])
def test_a_cupy_raw_kernel(debug, cupy):
    options = ("-std=c++17", f"-I{atomsmith.get_include()}", *debug)
    product = cupy.RawKernel(SCATTER_MAX, "product", options)
    result = cupy.ones(1)
    product((1,), (15,), (cupy.arange(1.0, 16.0), result))
    assert result.item() == 1_307_674_368_000  # 15 factorial


@pytest.mark.gpu
def test_the_cupy_snippet_of_the_manual(cupy):
    page = (Path(__file__).parents[2] / "docs/install.md").read_text(encoding="utf-8")
    names = {}
    exec(page.partition("```python\n")[2].partition("```")[0], names)
    assert names["result"].item() == 120


@pytest.mark.gpu
@pytest.mark.parametrize(("dtype", "cpp"), [("float32", "float"), ("float16", "__half")])
def test_a_cupy_module_of_templates(dtype, cpp, cupy):
    numpy = pytest.importorskip("numpy")
    random = numpy.random.default_rng(1)
    keys = random.integers(0, 101, 4096, dtype="int32")
    values = random.normal(-2, 1, 4096).astype(dtype)
    expected = numpy.full(101, -numpy.inf, dtype)
    out = cupy.asarray(expected)
    numpy.maximum.at(expected, keys, values)

    name = f"scatter_max<{cpp}>"
    options = ("-std=c++17", f"-I{atomsmith.get_include()}")
    module = cupy.RawModule(code=SCATTER_MAX, options=options, name_expressions=[name])
    module.get_function(name)((16,), (256,), (cupy.asarray(keys), cupy.asarray(values), out))
    assert out.get().tolist() == expected.tolist()


@pytest.mark.gpu
def test_cupys_own_half_in_an_elementwise_kernel(cupy):
    total = cupy.ElementwiseKernel(
        "T x",
        "raw T out",
        "atomsmith::reduce_add(&out[0], x)",
        "total",
        preamble="#include <atomsmith/atomic.hpp>\n",
        options=("-std=c++17", f"-I{atomsmith.get_include()}"),
    )
    out = cupy.zeros(2, "float16")
    total(cupy.ones(100, "float16"), out)
    assert out.get().tolist() == [100, 0]


@pytest.mark.gpu
def test_a_pytorch_extension(torch, tmp_path):
    from torch.utils import cpp_extension

    assert set(PYTORCH_FLAGS) == set(cpp_extension.COMMON_NVCC_FLAGS)
    cpp_extension.load(
        name="atomsmith_test",
        sources=[str(KERNELS / "binding.cpp"), str(KERNELS / "extension.cu")],
        extra_include_paths=[atomsmith.get_include()],
        build_directory=str(tmp_path),
        is_python_module=False,
    )
    torch.manual_seed(1)
    for dtype in (torch.float16, torch.bfloat16):
        # Small whole numbers, whose sums are exact in any order.
        keys = torch.randint(0, 101, (3001,), device="cuda")
        values = torch.randint(-3, 4, (3001,), device="cuda").to(dtype)
        sums = torch.zeros(101, device="cuda", dtype=dtype)
        maxima = torch.full_like(sums, -torch.inf)
        expected_sums = sums.scatter_reduce(0, keys, values, "sum")
        expected_maxima = maxima.scatter_reduce(0, keys, values, "amax")

        torch.ops.atomsmith_test.scatter(keys, values, sums, maxima)
        assert sums.tolist() == expected_sums.tolist()
        assert maxima.tolist() == expected_maxima.tolist()
