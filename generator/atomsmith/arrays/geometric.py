"""Moves a PyTorch Geometric model onto atomsmith: `model = accelerate(model)`."""

from typing import Any, TypeVar

import torch
from torch.utils.weak import WeakTensorKeyDictionary
from torch_geometric import nn

from atomsmith.arrays.pytorch import Edges, _rows, propagate, scatter
from atomsmith.arrays.pytorch._scatter import Reduction

__all__ = ["accelerate"]

Model = TypeVar("Model", bound=torch.nn.Module)

_REDUCTIONS: dict[type, Reduction] = {nn.SumAggregation: "sum", nn.MeanAggregation: "mean"}
_LINEAR_MESSAGES = {
    layer.message
    for layer in (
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
}
"""Each is the source's `x`, times any `edge_weight`."""
_FEWEST_FUSED_VALUES = 2**22
"""With fewer in all messages, planning a new graph costs more than it saves."""

_planned = WeakTensorKeyDictionary()


def accelerate(model: Model) -> Model:
    """Changes the model in place, and returns it. Its parameters and `state_dict` stay as they are.

    Layers whose message is a weighted row, such as `GCNConv` and `SAGEConv`, call `propagate` on large
    graphs. Other sums and means go through `scatter`.
    """
    for module in list(model.modules()):
        if isinstance(module, nn.MessagePassing) and _can_fuse(module):
            module.propagate = _Fused(module, _REDUCTIONS[type(module.aggr_module)])
        for name, child in list(module.named_children()):
            if type(child) in _REDUCTIONS:
                setattr(module, name, _Aggregation(child))
    return model


def _can_fuse(layer: Any) -> bool:
    is_usual = all(
        getattr(type(layer), step) is getattr(nn.MessagePassing, step) for step in ("aggregate", "update")
    )
    return is_usual and type(layer).message in _LINEAR_MESSAGES and type(layer.aggr_module) in _REDUCTIONS


class _Aggregation(nn.Aggregation):
    def __init__(self, original: Any) -> None:
        super().__init__()
        self.is_mean = isinstance(original, nn.MeanAggregation)

    def forward(
        self,
        x: torch.Tensor,
        index: torch.Tensor | None = None,
        ptr: torch.Tensor | None = None,
        dim_size: int | None = None,
        dim: int = -2,
    ) -> torch.Tensor:
        if index is None or dim_size is None or index.dim() != 1 or not x.is_floating_point():
            result: torch.Tensor = self.reduce(
                x, index, ptr, dim_size, dim, "mean" if self.is_mean else "sum"
            )
            return result
        index = index.as_tensor() if hasattr(index, "as_tensor") else index
        out = scatter(x.movedim(dim, 0), index, dim_size)
        if self.is_mean:
            out = _rows.divided(out, scatter(torch.ones_like(index, dtype=torch.float32), index, dim_size))
        return out.movedim(0, dim)


class _Fused:
    """Stands in for a layer's `propagate`."""

    def __init__(self, layer: Any, reduce: Reduction) -> None:
        self.layer, self.reduce = layer, reduce

    def __call__(self, edge_index: Any, size: Any = None, **arguments: Any) -> torch.Tensor:
        x, weights = arguments["x"], arguments.get("edge_weight")
        x, own = x if isinstance(x, tuple) else (x, x)
        if not self._suits(edge_index, x):
            result: torch.Tensor = type(self.layer).propagate(self.layer, edge_index, size=size, **arguments)
            return result
        targets = (
            size[1] if size is not None and size[1] is not None else (x if own is None else own).shape[0]
        )
        edges = _edges_of(edge_index, x.shape[0], targets)
        return propagate(x, edges, None if weights is None else weights.view(-1), self.reduce)

    def _suits(self, edge_index: Any, x: torch.Tensor) -> bool:
        # The compiler fuses the messages by itself.
        if torch.compiler.is_compiling() or self.layer.explain or self.layer.flow != "source_to_target":
            return False
        is_plain = type(edge_index) is torch.Tensor and edge_index.layout is torch.strided
        if not (is_plain and x.dim() == 2 and x.is_floating_point() and self.layer.node_dim in (0, -2)):
            return False
        return bool(edge_index.shape[-1] * x.shape[1] >= _FEWEST_FUSED_VALUES)


def _edges_of(edge_index: torch.Tensor, sources: int, targets: int) -> Edges:
    """They are kept while the tensor lives and is not written to."""
    if edge_index.is_inference() or (edge_index.is_cuda and torch.cuda.is_current_stream_capturing()):
        # Nothing would tell of a write.
        return Edges(edge_index[0], edge_index[1], sources=sources, targets=targets)
    state = (edge_index._version, sources, targets, torch.is_inference_mode_enabled())
    if edge_index not in _planned or _planned[edge_index][0] != state:
        _planned[edge_index] = state, Edges(edge_index[0], edge_index[1], sources=sources, targets=targets)
    edges: Edges = _planned[edge_index][1]
    return edges
