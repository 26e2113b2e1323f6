"""The PyTorch operator has the values and the gradients of `Tensor.scatter_reduce`."""

import math
import multiprocessing
import re
from pathlib import Path

import pytest

from atomsmith.arrays import scatter_reduce

pytestmark = pytest.mark.slow

SIZE = 7
REDUCTIONS = ["sum", "mean", "amax", "amin"]


@pytest.fixture(scope="module")
def scatter(torch):
    from atomsmith.arrays.pytorch import scatter

    return scatter


@pytest.fixture
def sample(torch, device):
    """Whole numbers, so that many tie. The last row gets no value."""

    def make(count=40, dtype=torch.float32):
        torch.manual_seed(count)
        values = torch.randint(-3, 4, (count, 3)).to(device, dtype)
        return values.requires_grad_(values.is_floating_point()), torch.randint(0, SIZE - 1, (count,)).to(
            device
        )

    return make


def reference(values, index, size, reduce):
    # PyTorch counts the start among the ties even without include_self, so no value may equal it.
    out = values.new_full((size, *values.shape[1:]), 99)
    out = out.scatter_reduce(0, index[:, None].expand_as(values), values, reduce, include_self=False)
    return out.masked_fill(out == 99, 0)


def with_gradient(torch, out, values):
    weights = torch.arange(1, out.numel() + 1, device=out.device, dtype=out.dtype).view_as(out)
    return out, torch.autograd.grad(out, values, weights)[0]


@pytest.mark.parametrize("reduce", REDUCTIONS)
@pytest.mark.parametrize("count", [0, 40])
def test_values_and_gradients(reduce, count, torch, scatter, sample):
    values, index = sample(count)
    torch.testing.assert_close(
        with_gradient(torch, scatter(values, index, SIZE, reduce), values),
        with_gradient(torch, reference(values, index, SIZE, reduce), values),
    )


@pytest.mark.parametrize("reduce", ["amax", "amin"])
def test_nan_and_infinities(reduce, torch, scatter, device):
    rows = [[1, math.inf, -math.inf], [math.nan, math.inf, -math.inf], [2, 2, 2]]
    values, index = (
        torch.tensor(rows, device=device, requires_grad=True),
        torch.tensor([0, 0, 1], device=device),
    )
    expected = with_gradient(torch, reference(values, index, 3, reduce), values)
    assert expected[0][0, 0].isnan()
    found = with_gradient(torch, scatter(values, index, 3, reduce), values)
    torch.testing.assert_close(found, expected, equal_nan=True)


@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_second_derivatives(reduce, torch, scatter, sample):
    values, index = sample()

    def second(function):
        loss = function(values, index, SIZE, reduce).pow(3).sum()
        (first,) = torch.autograd.grad(loss, values, create_graph=True)
        return torch.autograd.grad(first.square().sum(), values)

    torch.testing.assert_close(second(scatter), second(reference), rtol=1e-4, atol=1e-4)


def test_a_long_mean_in_16_bits(torch, scatter, device):
    count = 2**17
    values = torch.full((count,), 3, dtype=torch.bfloat16, device=device, requires_grad=True)
    out = scatter(values, torch.zeros(count, dtype=torch.int32, device=device), 2, "mean")
    out.sum().backward()
    assert out.tolist() == [3, 0]
    assert values.grad.unique().tolist() == [1 / count]


def test_the_largest_of_integers(torch, scatter, sample):
    values, index = sample(dtype=torch.int32)
    assert scatter(values - 5, index, SIZE, "amax").equal(reference(values - 5, index, SIZE, "amax"))


def test_deterministic_algorithms_make_a_sum_reproducible(torch, scatter, device):
    # In floats, taken from either end, the small term is lost.
    values, index = (
        torch.tensor([2.0**25, 1, -(2.0**25)], device=device),
        torch.tensor([0, 0, 0], device=device),
    )
    torch.use_deterministic_algorithms(True)
    try:
        assert scatter(values, index, 1).tolist() == [1]
    finally:
        torch.use_deterministic_algorithms(False)


@pytest.mark.parametrize("reduce", ["mean", "amax"])
def test_the_registration_passes_pytorchs_own_check(reduce, torch, scatter, sample):
    report = torch.library.opcheck(torch.ops.atomsmith.scatter, (*sample(), SIZE, reduce))
    assert set(report.values()) == {"SUCCESS"}


def test_one_compiled_graph_serves_all_sizes(torch, scatter, sample):
    def layer(function, values, index, size):
        return torch.stack([function(2 * values, index, size, reduce) for reduce in REDUCTIONS])

    torch.compiler.reset()
    compiled = torch.compile(lambda *arguments: layer(scatter, *arguments), fullgraph=True, dynamic=True)
    for count, size, stance in [(40, SIZE, "default"), (55, SIZE + 2, "fail_on_recompile")]:
        values, index = sample(count)
        with torch.compiler.set_stance(stance):
            found = with_gradient(torch, compiled(values, index, size), values)
        torch.testing.assert_close(found, with_gradient(torch, layer(reference, values, index, size), values))


def test_a_call_in_place_inside_a_compiled_function(torch, sample):
    def doubled_sums(values, index):
        out = values.new_zeros(SIZE, 3)
        scatter_reduce(out, index, 2 * values)
        return out + 1

    compiled = torch.compile(doubled_sums, backend="aot_eager")
    for values, index in (sample(), sample()):
        with torch._dynamo.config.patch(error_on_recompile=True):
            found = compiled(values.detach(), index)
        assert found.equal(reference(2 * values, index, SIZE, "sum") + 1)


def test_a_child_of_fork_does_not_wait_for_pytorchs_threads(torch, scatter):
    values, index = torch.ones(200_000), torch.arange(200_000) % 2
    assert scatter(values, index, 2).tolist() == [100_000] * 2
    child = multiprocessing.get_context("fork").Process(target=scatter, args=(values, index, 2), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_call_in_place_is_known_to_autograd(torch, sample):
    values, index = sample()
    out = values.new_ones(SIZE, 3)
    loss = (out * values[0]).sum()
    with torch.no_grad():
        scatter_reduce(out, index, values)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_misuse(torch, scatter, sample):
    values, index = sample()
    with pytest.raises(IndexError, match="has 2 rows"):
        scatter(values, index, 2, "amax", wait=True)
    with pytest.raises(ValueError, match="did you mean `amax`"):
        scatter(values, index, SIZE, "max")
    with pytest.raises(ValueError, match="may not be negative"):
        scatter(values, index, -1)
    with pytest.raises(ValueError, match=re.escape("(40, 3), and needs (39, 3)")):
        scatter(values, index[1:], SIZE)
    with pytest.raises(ValueError, match="`index` must have one dimension"):
        scatter(values, index[:, None], SIZE)
    with pytest.raises(TypeError, match=re.escape("`mean` does not take torch.int64")):
        scatter(values.long(), index, SIZE, "mean")
    with pytest.raises(TypeError, match=re.escape("not torch.int16")):
        scatter(values, index.short(), SIZE)


def test_the_snippets_of_the_manual(torch):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    names = {}
    exec(page.partition("## Gradients")[2].partition("```python\n")[2].partition("```")[0], names)
    assert names["messages"].grad.tolist() == [[0, 1], [1, 0], [1, 1]]
    exec(page.partition("## Message passing")[2].partition("```python\n")[2].partition("```")[0], names)
    assert names["edges"].targets == 3


@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_the_transforms_of_torch_func(reduce, torch, scatter, sample):
    values, index = sample(12)
    values, indices = values.detach(), torch.stack([index, index.flip(0)], 1)
    batch = torch.stack([values, values.flip(0) * 2], 2)

    def results(function):
        def one(values, index=index):
            return function(values, index, SIZE, reduce)

        return [
            torch.func.jacrev(one)(values),
            torch.func.jacfwd(one)(values),
            torch.vmap(one, 2)(batch),
            torch.vmap(one, (None, 1))(values, indices),
            torch.vmap(torch.func.grad(lambda *given: one(*given).square().sum()), (2, 1))(batch, indices),
        ]

    torch.testing.assert_close(results(scatter), results(reference))


@pytest.mark.filterwarnings("ignore")
def test_traces_and_the_registered_operator(torch, scatter, sample):
    from torch.autograd import forward_ad
    from torch.fx.experimental.proxy_tensor import make_fx

    class Layer(torch.nn.Module):
        def forward(self, values):
            return scatter(values, index, SIZE, "mean")

    values, index = sample()
    values, other = values.detach(), values.detach().flip(0)
    expected = reference(other, index, SIZE, "mean")
    for traced in (
        torch.export.export(Layer(), (values,), strict=False).module(),
        make_fx(Layer())(values),
        torch.jit.trace(Layer(), values),
    ):
        torch.testing.assert_close(traced(other), expected)
    with forward_ad.dual_level():
        dual = torch.ops.atomsmith.scatter(forward_ad.make_dual(values, other), index, SIZE, "mean")
        torch.testing.assert_close(forward_ad.unpack_dual(dual).tangent, expected)
    with torch.autocast(values.device.type, torch.bfloat16):
        torch.testing.assert_close(Layer()(other), expected)


@pytest.mark.parametrize("reduce", ["sum", "mean", "amax"])
def test_padding_gets_no_gradient(reduce, torch, scatter, sample):
    values, index = sample()
    index[::4] = -1
    kept = index != -1
    torch.testing.assert_close(
        with_gradient(torch, scatter(values, index, SIZE, reduce, skip=-1), values),
        with_gradient(torch, reference(values[kept], index[kept], SIZE, reduce), values),
    )


def test_a_bad_index_does_not_reach_another_member_of_a_batch(torch, scatter):
    for indices in ([[0, 2], [0, 1]], [[0, 1], [-1, 1]]):
        with pytest.raises(IndexError):
            torch.vmap(lambda index: scatter(torch.ones(2), index, 2))(torch.tensor(indices))


def test_pytorchs_own_sum_is_the_same(torch, scatter, sample):
    from atomsmith.arrays.pytorch._scatter import sum_by_pytorch

    values, index = sample()
    assert sum_by_pytorch(values, index.int(), SIZE).equal(scatter(values, index, SIZE, wait=True))
