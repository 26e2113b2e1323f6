"""`propagate` and `accelerate` give what a tensor of messages would."""

import copy
import os
import re
import runpy
from pathlib import Path

import pytest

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
    messages = x[edges.source] if weights is None else x[edges.source] * weights[:, None, None]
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
            torch.func.jacrev(one)(x),
            torch.func.jacrev(one, (0, 1))(x, weights),
            torch.func.jacfwd(one, (0, 1))(x, weights),
            torch.func.jacfwd(one, 1)(x, weights),
            torch.func.hessian(lambda *given: one(*given).square().sum(), (0, 1))(x, weights),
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
    if os.environ.get("ATOMSMITH_REQUIRE_ALL") != "1":
        pytest.importorskip("torch_geometric")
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
        ("GATConv", {"heads": 2}, False),
    ],
)
def test_a_layer_of_pytorch_geometric(name, options, is_fused, torch, geometric, device, monkeypatch):
    monkeypatch.setattr(geometric, "_FEWEST_FUSED_VALUES", 0)
    torch.manual_seed(1)
    layer = getattr(geometric.nn, name)(4, 4, **options).to(device)
    faster = copy.deepcopy(geometric.accelerate(copy.deepcopy(layer)))
    x, edge_index = torch.randn(9, 4).to(device).requires_grad_(), torch.randint(9, (2, 40)).to(device)
    assert faster.state_dict().keys() == layer.state_dict().keys()

    def results(model):
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
            out = model(x, edge_index)
        has_fused = any(event.name == "atomsmith::propagate_kernel" for event in profile.events())
        assert has_fused == (is_fused and model is faster)
        return out, torch.autograd.grad(out.square().sum(), [x, *model.parameters()])

    for _ in range(2):
        torch.testing.assert_close(results(faster), results(layer), rtol=1e-4, atol=1e-4)
        edge_index[1].add_(1).remainder_(5)


def test_the_example_learns(geometric, device):
    example = runpy.run_path(Path(__file__).parents[2] / "examples/graph_network.py")
    assert example["train"](device) > 0.9
