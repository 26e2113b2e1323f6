"""On a GPU, a call is in the order of its library's current stream, and can be captured in a graph."""

import subprocess
import sys

import pytest

from atomsmith.arrays import scatter_reduce

pytestmark = [pytest.mark.gpu, pytest.mark.slow]

COUNT = 4096
# A reproducible sum needs scratch memory, and a plain one none.
BOTH_SUMS = pytest.mark.parametrize("reproducible", [False, True])


@BOTH_SUMS
def test_pytorchs_stream(reproducible, cuda_torch):
    torch = cuda_torch
    out, values = torch.zeros(4, device="cuda"), torch.zeros(COUNT, device="cuda")
    index = torch.arange(COUNT, device="cuda") % 4
    scatter_reduce(out, index, values, reproducible=reproducible)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(100_000_000)  # A call on any other stream would overtake the next line.
        values.fill_(1)
        scatter_reduce(out, index, values, reproducible=reproducible, wait=False)
        assert out.tolist() == [COUNT / 4] * 4


@BOTH_SUMS
def test_a_pytorch_graph(reproducible, cuda_torch):
    torch = cuda_torch
    out, values = torch.zeros(4, device="cuda"), torch.zeros(COUNT, device="cuda")
    index = torch.arange(COUNT, device="cuda") % 4
    scatter_reduce(out, index, values, reproducible=reproducible)
    values.fill_(1)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        scatter_reduce(out, index, values, reproducible=reproducible)
    assert out.tolist() == [0] * 4
    graph.replay()
    graph.replay()
    assert out.tolist() == [COUNT / 2] * 4


@BOTH_SUMS
def test_a_cupy_graph(reproducible, cupy):
    """Only work on the current stream is captured, and any other would run at once."""
    with cupy.cuda.Stream(non_blocking=True) as stream:
        out, values = cupy.zeros(4, "float32"), cupy.ones(COUNT, "float32")
        index = cupy.arange(COUNT) % 4
        scatter_reduce(out, index, values, reproducible=reproducible)
        stream.begin_capture()
        scatter_reduce(out, index, values, reproducible=reproducible)
        graph = stream.end_capture()
        assert out.tolist() == [COUNT / 4] * 4
        # These take whatever the call has given back to CuPy's pool.
        bystanders = [cupy.full(512, 7, "uint8") for _ in range(256)]
        graph.launch(stream)
        assert out.tolist() == [COUNT / 2] * 4
        assert (cupy.stack(bystanders) == 7).all()


def test_without_waiting_an_index_is_skipped_only_if_asked(cupy):
    out = cupy.zeros(2, "float32")
    scatter_reduce(out, cupy.array([0, 1, -1, 1]), cupy.ones(4, "float32"), skip=-1, wait=False)
    assert out.tolist() == [1, 2]


@pytest.mark.parametrize(
    "call",
    [
        "scatter_reduce(torch.zeros(2, device='cuda'), index, values, wait=False)",
        "scatter(values, index, 2)",
        "scatter(values, index, 2, reproducible=True)",
    ],
    ids=["in place", "by PyTorch", "the operator"],
)
def test_a_bad_index_in_a_graph_fails_an_assertion(call, cuda_torch):
    """That ends the use of the GPU, so it has a process of its own."""
    script = f"""
import torch
from atomsmith.arrays import scatter_reduce
from atomsmith.arrays.pytorch import scatter
index, values = torch.tensor([0, 1], device="cuda"), torch.ones(2, device="cuda")
graph = torch.cuda.CUDAGraph()
{call}
with torch.cuda.graph(graph):
    {call}
for last in (1, -1):
    index[1] = last
    graph.replay()
    torch.cuda.synchronize()
    print("passed", last)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert "passed 1" in done.stdout
    assert "passed -1" not in done.stdout
    assert "device-side assert" in done.stderr
