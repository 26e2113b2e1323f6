"""`propagate` and `accelerate` give what a tensor of messages would."""

import copy
import re
import runpy
from pathlib import Path
from unittest import mock

import pytest
from codegen.toolchains import required_module

pytestmark = pytest.mark.slow

SOURCES, TARGETS, EDGES = 5, 7, 30


@pytest.fixture
def pytorch(torch):
    from atomsmith.arrays import pytorch

    return pytorch


@pytest.fixture
def graph(torch, pytorch, device):
    """The last target has no edge."""
    torch.manual_seed(1)
    source, target = (torch.randint(nodes, (EDGES,)).to(device) for nodes in (SOURCES, TARGETS - 1))
    x, weights = torch.randn(SOURCES, 2, 2).to(device), torch.randn(EDGES).to(device)
    return x, weights, pytorch.Edges(source, target, sources=SOURCES, targets=TARGETS)


def by_messages(x, edges, weights=None, reduce="sum"):
    messages = x[edges.source] if weights is None else x[edges.source] * weights.view(EDGES, -1, 1)
    index = edges.target[:, None, None].expand_as(messages)
    return x.new_zeros(TARGETS, 2, 2).scatter_reduce(0, index, messages, reduce, include_self=False)


@pytest.mark.parametrize("reduce", ["sum", "mean", "amax"])
def test_values_and_derivatives(reduce, torch, pytorch, graph):
    x, weights, edges = graph

    def results(function):
        def one(x, weights=None):
            return function(x, edges, weights, reduce)

        return [
            one(x),
            one(x, weights),
            torch.func.jacrev(one, (0, 1))(x, torch.stack([weights, weights.flip(0)], 1)),
            torch.func.jacrev(one)(x),
            torch.func.jacrev(one, (0, 1))(x, weights),
            torch.func.jacfwd(one, (0, 1))(x, weights),
            torch.func.jacfwd(one, 1)(x, weights),
            torch.func.hessian(lambda *given: one(*given).square().sum(), (0, 1))(x, weights),
            torch.func.jacfwd(torch.func.jacfwd(lambda x, weights: one(x * x, weights)), (0, 1))(x, weights),
            torch.autograd.functional.jacobian(one, (x, weights), vectorize=True),
            torch.autograd.functional.jacobian(one, (x, weights), vectorize=True, strategy="forward-mode"),
            torch.autograd.functional.vjp(lambda x: one(x).sgn().sum(), x)[1],
        ]

    torch.testing.assert_close(results(pytorch.propagate), results(by_messages), rtol=1e-4, atol=1e-4)


def test_in_a_compiled_graph(torch, pytorch, graph):
    x, weights, edges = graph
    inputs = (x.requires_grad_(), weights.requires_grad_())

    def loss(function):
        return function(x, edges, weights, "mean").square().sum()

    found = torch.compile(loss, fullgraph=True, backend="aot_eager")(pytorch.propagate)
    torch.testing.assert_close(
        torch.autograd.grad(found, inputs), torch.autograd.grad(loss(by_messages), inputs)
    )


def test_misuse(torch, pytorch):
    ends = torch.tensor([0, 2])
    edges = pytorch.Edges(ends, ends, sources=3, targets=3)
    for sources, targets in [(2, 3), (3, 2)]:
        with pytest.raises(IndexError, match=re.escape("index[1] is 2")):
            pytorch.Edges(ends, ends, sources=sources, targets=targets)
    with pytest.raises(ValueError, match="`source` has 2 nodes on cpu, and `target` 1"):
        pytorch.Edges(ends, ends[1:], sources=3, targets=3)
    with pytest.raises(ValueError, match="a row for each of 3 sources"):
        pytorch.propagate(torch.ones(2, 4), edges)
    with pytest.raises(ValueError, match=re.escape("(3,), and needs (2,)")):
        pytorch.propagate(torch.ones(3, 4), edges, torch.ones(3))


@pytest.fixture
def geometric(torch):
    required_module("torch_geometric")
    from atomsmith.arrays import geometric

    return geometric


@pytest.mark.parametrize(
    ("name", "options", "is_fused"),
    [
        ("SAGEConv", {}, True),
        ("GCNConv", {}, True),
        ("GraphConv", {}, True),
        ("SAGEConv", {"flow": "target_to_source"}, False),
        ("SAGEConv", {"aggr": ["mean", "max"]}, False),
        ("GATConv", {"heads": 2}, True),
        ("GATv2Conv", {"heads": 2, "concat": False}, True),
        ("TransformerConv", {"heads": 2}, False),
        ("PNAConv", {"aggregators": ["mean", "min", "max", "std"], "scalers": ["identity"]}, False),
    ],
)
def test_a_layer_of_pytorch_geometric(name, options, is_fused, torch, geometric, device, monkeypatch):
    monkeypatch.setattr(geometric, "_FEWEST_VALUES", 0)
    monkeypatch.setattr("atomsmith.arrays.pytorch._gather._FEWEST_ROWS", 0)
    torch.manual_seed(1)
    degrees = {"deg": torch.ones(5)} if name == "PNAConv" else {}
    layer = getattr(geometric.nn, name)(4, 4, **options, **degrees).to(device)
    faster = copy.deepcopy(geometric.accelerate(copy.deepcopy(layer)))
    x, edge_index = torch.randn(9, 4).to(device).requires_grad_(), torch.randint(9, (2, 40)).to(device)
    assert faster.state_dict().keys() == layer.state_dict().keys()

    def results(model):
        with (
            torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile,
            mock.patch.object(geometric, "propagate", wraps=geometric.propagate) as propagate,
        ):
            out = model(x, edge_index)
        assert propagate.called == (is_fused and model is faster)
        assert model is layer or "aten::scatter_reduce_" not in {event.name for event in profile.events()}
        return out, torch.autograd.grad(out.square().sum(), [x, *model.parameters()])

    for _ in range(2):
        torch.testing.assert_close(results(faster), results(layer), rtol=1e-4, atol=1e-4)
        edge_index[1].add_(1).remainder_(5)


def test_an_accelerated_model_compiles_whole(torch, geometric, monkeypatch):
    monkeypatch.setattr(geometric, "_FEWEST_VALUES", 0)
    layer = geometric.nn.GATConv(4, 4, heads=2, add_self_loops=False)
    faster = geometric.accelerate(copy.deepcopy(layer))
    x, edge_index = torch.randn(9, 4), torch.randint(9, (2, 40))
    found = torch.compile(faster, fullgraph=True, backend="aot_eager")(x, edge_index)
    torch.testing.assert_close(found, layer(x, edge_index))


def test_copies_subclasses_and_traces_of_an_accelerated_layer(torch, geometric, monkeypatch):
    from torch.fx.experimental.proxy_tensor import make_fx

    class Doubling(geometric.nn.GATConv):
        def propagate(self, *arguments, **options):
            return 2 * super().propagate(*arguments, **options)

    monkeypatch.setattr(geometric, "_FEWEST_VALUES", 0)
    x, edges, other_edges = torch.randn(9, 4), torch.randint(9, (2, 40)), torch.randint(9, (2, 40))
    for layer, given in [(Doubling(4, 4), edges), (geometric.nn.SAGEConv(4, 4, aggr="max"), edges.int())]:
        torch.testing.assert_close(geometric.accelerate(copy.deepcopy(layer))(x, given), layer(x, edges))

    first, second = (geometric.nn.EdgeConv(torch.nn.Linear(8, 4)) for _ in range(2))
    first.out_channels = None
    replica = geometric.accelerate(first)._replicate_for_data_parallel()
    replica._modules["nn"] = second.nn
    torch.testing.assert_close(replica(x, edges), second(x, edges))

    layer = geometric.accelerate(geometric.nn.SAGEConv(4, 4))
    wanted = [layer(x, given) for given in (edges, other_edges)]
    torch.testing.assert_close(make_fx(layer)(x, edges)(x, other_edges), wanted[1])


def test_rerouting_changes_no_result(torch, pytorch):
    from atomsmith.arrays.pytorch._rerouting import Rerouting

    torch.manual_seed(1)
    values, old, rows = torch.randn(2, 6, 3), torch.randn(2, 5, 3), torch.tensor([0, 3, 3, 1, 0, 3])

    def results(values, old):
        found = [values.index_select(-2, rows), values.index_select(0, rows % 2)]
        # Whole rows, a part of each row, and an index for each element.
        for index in (
            rows[:, None].expand(2, 6, 3),
            rows[:, None].expand(2, 6, 2),
            torch.arange(36).view(2, 6, 3) % 5,
        ):
            part = values[..., : index.shape[2]]
            found.append(old.clone().scatter_add_(1, index, part))
            found.append(old.clone().scatter_reduce_(-2, index, part, reduce="amax", include_self=False))
        return found

    def with_gradients():
        inputs = [tensor.clone().requires_grad_() for tensor in (values, old)]
        found = results(*inputs)
        return found, torch.autograd.grad(sum(one.square().sum() for one in found), inputs)

    with Rerouting():
        rerouted = with_gradients()
    torch.testing.assert_close(rerouted, with_gradients())


@pytest.mark.parametrize(("dtype", "width"), [("float32", 8), ("float64", 2), ("float32", 3)])
def test_a_large_gather(dtype, width, torch, pytorch, device, monkeypatch):
    from atomsmith.arrays.pytorch import _gather

    monkeypatch.setattr(_gather, "_gains", lambda *_: True)
    rows = (
        torch.arange(1, 1 + 9 * width, dtype=getattr(torch, dtype), device=device)
        .view(9, width)
        .requires_grad_()
    )
    index = torch.arange(_gather._FEWEST_ROWS, device=device) % 10 - 1
    found, wanted = _gather.gather(rows, index, -1), rows[index] * (index >= 0)[:, None]
    assert found.equal(wanted)
    assert torch.autograd.grad(found.sum(), rows)[0].equal(torch.autograd.grad(wanted.sum(), rows)[0])
    if device == "cpu":
        with pytest.raises(IndexError):
            _gather.gather(rows, index)


def test_the_example_learns(geometric, device):
    example = runpy.run_path(Path(__file__).parents[2] / "examples/graph_network.py")
    assert example["train"](device) > 0.9
