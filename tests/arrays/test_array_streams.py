"""On a GPU, a call is in the order of its library's current stream, and can be captured in a graph."""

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


def test_without_waiting_a_bad_index_is_only_skipped(cupy):
    out = cupy.zeros(2, "float32")
    scatter_reduce(out, cupy.array([0, 2, 1, -1, 1]), cupy.ones(5, "float32"), wait=False)
    assert out.tolist() == [1, 2]
