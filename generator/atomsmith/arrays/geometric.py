"""Moves a PyTorch Geometric model onto atomsmith: `model = accelerate(model)`."""

from typing import Any, TypeVar

import torch
from torch.utils.weak import WeakTensorKeyDictionary
from torch_geometric import nn

from atomsmith.arrays.pytorch import Edges, propagate
from atomsmith.arrays.pytorch._dispatch import is_watched
from atomsmith.arrays.pytorch._rerouting import Rerouting
from atomsmith.arrays.pytorch._scatter import Reduction

__all__ = ["accelerate"]

Model = TypeVar("Model", bound=torch.nn.Module)

_REDUCTIONS: dict[type, Reduction] = {nn.SumAggregation: "sum", nn.MeanAggregation: "mean"}
_LINEAR_LAYERS = (
    nn.APPNP,
    nn.GCN2Conv,
    nn.GCNConv,
    nn.GINConv,
    nn.GraphConv,
    nn.LGConv,
    nn.SAGEConv,
    nn.SGConv,
    nn.TAGConv,
)
"""A message is the source's `x`, times any `edge_weight`. A subclass's might be anything."""
_ATTENTION_LAYERS = (nn.GATConv, nn.GATv2Conv)
"""A message is the source's `x`, times an `alpha` for each head."""
_FEWEST_VALUES = 2**24
"""With fewer in all messages, PyTorch's kernels end before Python could start ours."""

_planned = WeakTensorKeyDictionary()


def accelerate(model: Model) -> Model:
    """Changes the model in place, and returns it. Its parameters and `state_dict` stay as they are.

    On large graphs, layers whose message is a weighted row, such as `GCNConv` and `GATConv`, call
    `propagate`. Any layer's other sums, extremes and gathers use atomsmith's kernels too.
    """
    for layer in model.modules():
        # One that explains itself or works in several parts already has a `propagate` of its own.
        if isinstance(layer, nn.MessagePassing) and not layer.explain and layer.decomposed_layers == 1:
            if not isinstance(layer.edge_updater, _Step):
                layer.register_forward_pre_hook(_attach_to_copy)
            _attach(layer)
    return model


def _attach(layer: Any) -> None:
    can_fuse = type(layer) in _LINEAR_LAYERS + _ATTENTION_LAYERS and type(layer.aggr_module) in _REDUCTIONS
    layer.propagate = _Propagation(layer) if can_fuse else _Step(layer, "propagate")
    layer.edge_updater = _Step(layer, "edge_updater")


def _attach_to_copy(layer: Any, _arguments: Any) -> None:
    """A shallow copy, such as a replica of `DataParallel`, would otherwise run its original's steps."""
    if not torch.compiler.is_compiling() and layer.edge_updater.layer is not layer:
        _attach(layer)


class _Step:
    """Stands in for a layer's method that takes the edges."""

    def __init__(self, layer: Any, name: str) -> None:
        self.layer, self.name = layer, name

    def __call__(self, edge_index: Any, *arguments: Any, **options: Any) -> Any:
        method = getattr(type(self.layer), self.name)
        if not self.is_large(edge_index, options.get("x")):
            return method(self.layer, edge_index, *arguments, **options)
        with Rerouting():
            return method(self.layer, edge_index, *arguments, **options)

    def is_large(self, edge_index: Any, x: Any) -> bool:
        # The compiler fuses the messages by itself.
        if torch.compiler.is_compiling() or type(edge_index) is not torch.Tensor:
            return False
        x = x[0] if isinstance(x, tuple) else x
        # A step that gets no features, such as attention's, goes by the layer's.
        width = x.shape[1:].numel() if torch.is_tensor(x) else getattr(self.layer, "out_channels", None)
        width = width if isinstance(width, int) else 1
        return edge_index.layout is torch.strided and bool(edge_index.shape[-1] * width >= _FEWEST_VALUES)


class _Propagation(_Step):
    """Makes no tensor of the messages."""

    def __init__(self, layer: Any) -> None:
        super().__init__(layer, "propagate")
        self.has_heads = type(layer) in _ATTENTION_LAYERS

    def __call__(self, edge_index: Any, *arguments: Any, **options: Any) -> Any:
        layer, size = self.layer, options.get("size")
        x, own = options["x"] if isinstance(options["x"], tuple) else (options["x"], None)
        if (
            arguments
            or not self.is_large(edge_index, x)
            or layer.explain
            or layer.flow != "source_to_target"
            or not (x.is_floating_point() and x.dim() == 2 + self.has_heads and layer.node_dim % x.dim() == 0)
        ):
            return super().__call__(edge_index, *arguments, **options)
        targets = size[1] if size is not None and size[1] is not None else len(x if own is None else own)
        edges, reduce = _edges_of(edge_index, len(x), targets), _REDUCTIONS[type(layer.aggr_module)]
        if self.has_heads:
            return propagate(x, edges, options["alpha"], reduce)
        weights = options.get("edge_weight")
        return propagate(x, edges, None if weights is None else weights.view(-1), reduce)


def _edges_of(edge_index: torch.Tensor, sources: int, targets: int) -> Edges:
    """They are kept while the tensor lives and is not written to."""
    is_captured = edge_index.is_cuda and torch.cuda.is_current_stream_capturing()
    if edge_index.is_inference() or is_captured or is_watched((edge_index,)):
        # Nothing would tell of a write, or a trace would keep these edges for all others.
        return Edges(edge_index[0], edge_index[1], sources=sources, targets=targets)
    state = (edge_index._version, sources, targets, torch.is_inference_mode_enabled())
    if edge_index not in _planned or _planned[edge_index][0] != state:
        _planned[edge_index] = state, Edges(edge_index[0], edge_index[1], sources=sources, targets=targets)
    edges: Edges = _planned[edge_index][1]
    return edges
