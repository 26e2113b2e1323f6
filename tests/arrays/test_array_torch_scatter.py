"""`torch_scatter`'s functions against a loop over the cells."""

import itertools
import math

import pytest

pytestmark = pytest.mark.slow

SIZE = 4
SHAPE = (2, 6, 3)


@pytest.fixture
def package(torch):
    from atomsmith.arrays import torch_scatter

    return torch_scatter


@pytest.fixture(params=[(1, (6,)), (-2, (2, 6)), (1, SHAPE), (1, (1, 6, 3)), (0, (2,)), (-1, (3,))], ids=str)
def case(request, torch, device):
    """The values, an index that never names the last cell, the dimension, and the index of each value."""
    dim, shape = request.param
    torch.manual_seed(2)
    src, index = torch.randn(SHAPE).to(device).requires_grad_(), torch.randint(SIZE - 1, shape).to(device)
    aligned = [-1 if axis == dim % 3 else 1 for axis in range(3)] if len(shape) == 1 else (*shape, 1)[:3]
    return src, index, dim, index.view(aligned).expand(SHAPE)


def by_cells(torch, src, spread, dim, function, empty=0.0):
    src, spread = src.movedim(dim, -1), spread.movedim(dim, -1)
    cells = [
        function(values) if len(values := src[place][spread[place] == key]) else src.new_tensor(empty)
        for place in itertools.product(*map(range, src.shape[:-1]))
        for key in range(SIZE)
    ]
    return torch.stack(cells).view(*src.shape[:-1], SIZE).movedim(-1, dim)


def assert_same(torch, found, expected, src):
    weights = torch.rand_like(expected)
    both = [(out, torch.autograd.grad(out, src, weights)) for out in (found, expected)]
    torch.testing.assert_close(*both, rtol=1e-4, atol=1e-4)


def test_each_reduction(torch, package, case):
    src, index, dim, spread = case
    functions = {"sum": torch.sum, "mean": torch.mean, "mul": torch.prod, "min": torch.min, "max": torch.max}
    for reduce, function in functions.items():
        found = package.scatter(src, index, dim, dim_size=SIZE, reduce=reduce)
        assert_same(torch, found, by_cells(torch, src, spread, dim, function, float(reduce == "mul")), src)


def test_the_composites(torch, package, case):
    src, index, dim, spread = case

    def totals():
        return by_cells(torch, src, spread, dim, lambda values: values.logsumexp(0))

    def deviation(values):
        return values.std() if len(values) > 1 else values.sum() * 0

    assert_same(torch, package.scatter_logsumexp(src, index, dim, dim_size=SIZE), totals(), src)
    assert_same(torch, package.scatter_log_softmax(src, index, dim), src - totals().gather(dim, spread), src)
    assert_same(
        torch, package.scatter_softmax(src, index, dim), (src - totals().gather(dim, spread)).exp(), src
    )
    expected = by_cells(torch, src, spread, dim, deviation)
    assert_same(torch, package.scatter_std(src, index, dim, dim_size=SIZE), expected, src)


def test_positions_and_outputs(torch, package, device):
    src = torch.tensor([2.0, 5, 5, -1, -3], device=device, requires_grad=True)
    index = torch.tensor([0, 0, 0, 2, 2], device=device)
    out, positions = package.scatter_max(src, index)
    assert (out.tolist(), positions.tolist()) == ([5, 0, -1], [1, 5, 3])
    assert torch.autograd.grad(out.sum(), src)[0].tolist() == [0, 1, 0, 1, 0]

    def start():
        return torch.tensor([3.0, 7, 0], device=device)

    given = start()
    out, positions = package.scatter_max(src, index, out=given)
    assert out is given
    assert (out.tolist(), positions.tolist()) == ([5, 7, 0], [1, 5, 5])
    assert package.scatter_add(src, index, out=start()).tolist() == [15, 7, -4]
    assert package.scatter_mean(src, index, out=start()).tolist() == [5, 7, -2]
    assert package.scatter_mul(src, index, out=start()).tolist() == [150, 7, 0]
    assert package.scatter_mean(src.long() - 1, index - index).tolist() == [0]
    assert package.scatter_mean(-src.long(), index - index).tolist() == [-2]


def test_segments(torch, package, device):
    src = torch.arange(12.0, device=device).view(2, 6)
    index = torch.tensor([[0, 0, 2, 2, 2, 3], [0, 1, 1, 1, 3, 3]], device=device)
    indptr = torch.tensor([[0, 2, 2, 5, 6], [0, 1, 4, 4, 6]], device=device)
    sums = [[1, 0, 9, 5], [6, 24, 0, 21]]
    assert package.segment_coo(src, index).tolist() == package.segment_csr(src, indptr).tolist() == sums
    for out, positions in (package.segment_min_coo(src, index), package.segment_min_csr(src, indptr)):
        assert out.tolist() == [[0, 0, 2, 5], [6, 7, 0, 10]]
        assert positions.tolist() == [[0, 6, 2, 5], [0, 1, 6, 4]]
    inner = torch.tensor([[1, 3, 4]], device=device)
    assert package.segment_mean_csr(src, inner).tolist() == [[1.5, 3], [7.5, 9]]
    spread = [[0, 0, 2, 2, 2, 3], [6, 7, 7, 7, 9, 9]]
    assert package.gather_coo(src[:, :4], index).tolist() == spread
    assert package.gather_csr(src[:, :4], indptr).tolist() == spread


def test_nothing_and_infinities(torch, package, device):
    src, index = torch.zeros(0, 3, device=device), torch.zeros(0, dtype=torch.int64, device=device)
    for reduce in ("sum", "mean", "max"):
        assert package.scatter(src, index, 0, reduce=reduce).shape == (0, 3)
        assert package.scatter(src, index, 0, dim_size=1, reduce=reduce).tolist() == [[0, 0, 0]]
    masked = torch.tensor([-math.inf, 1000, 1000], device=device)
    assert package.scatter_softmax(masked, index.new_zeros(3)).tolist() == [0, 0.5, 0.5]


def test_a_bad_index_does_not_reach_another_row(torch, package):
    with pytest.raises(IndexError):
        package.scatter(torch.ones(2, 2), torch.tensor([[0, 2], [0, 1]]), dim_size=2)
