"""Message passing in one call, on plans and the fused gather."""

import functools
from typing import Any

import torch

from atomsmith.arrays import ScatterPlan, _work
from atomsmith.arrays._call import Terms
from atomsmith.arrays._headers import headers_of
from atomsmith.arrays.pytorch import _rows
from atomsmith.arrays.pytorch._dispatch import Operator, Output
from atomsmith.arrays.pytorch._gather import gather
from atomsmith.arrays.pytorch._scatter import REDUCTIONS, Reduction, scatter
from atomsmith.errors import unknown


class Edges:
    """The edges of a graph, from `source[i]` to `target[i]`, grouped once in both directions.

    `sources` and `targets` are the numbers of nodes at each end. It keeps copies of the two vectors.
    """

    def __init__(self, source: torch.Tensor, target: torch.Tensor, *, sources: int, targets: int) -> None:
        _rows.check_index(source, "source")
        _rows.check_index(target, "target")
        if source.shape != target.shape or source.device != target.device:
            raise ValueError(
                f"`source` has {len(source)} nodes on {source.device}, "
                f"and `target` {len(target)} on {target.device}"
            )
        self.sources, self.targets = sources, targets
        self.source, self.target = (
            end.clone(memory_format=torch.contiguous_format) for end in (source, target)
        )
        self._by_source, self._by_target = _plan(self.source, sources), _plan(self.target, targets)
        self._degrees = scatter(torch.ones_like(self.target, dtype=torch.int64), self.target, targets)


def propagate(
    x: torch.Tensor, edges: Edges, weights: torch.Tensor | None = None, reduce: Reduction = "sum"
) -> torch.Tensor:
    """A new tensor with a row for each target, which reduces `weights[i] * x[source[i]]` over its edges.

    A sum or a mean makes no tensor of those messages, and has the same bits on every run. `weights` may
    have a second axis, with a weight for each head of attention, which is then the second axis of `x`.
    """
    if reduce not in REDUCTIONS:
        raise ValueError(unknown("reduction", reduce, REDUCTIONS))
    if not x.is_floating_point():
        raise TypeError(f"`x` must hold real floating-point numbers, not {x.dtype}")
    if x.dim() == 0 or x.shape[0] != edges.sources:
        raise ValueError(
            f"`x` has the shape {tuple(x.shape)}, and needs a row for each of {edges.sources} sources"
        )
    if weights is not None:
        needed = (*edges.source.shape, *(x.shape[1:2] if weights.dim() > 1 else ()))
        if weights.shape != needed:
            raise ValueError(f"`weights` has the shape {tuple(weights.shape)}, and needs {needed}")
        dtype = torch.promote_types(x.dtype, weights.dtype)
        x, weights = x.to(dtype), weights.to(dtype)
    if reduce in ("amax", "amin"):
        return _by_messages(x, weights, edges.source, edges.target, edges.targets, reduce)
    graph = (edges.source, edges.target, edges._by_source, edges._by_target, edges.targets)
    if reduce == "sum":
        return _sum(x, weights, *graph)
    # A sum in half precision could overflow where its mean does not.
    wide = torch.float32 if x.dtype == torch.float16 else x.dtype
    total = _sum(x.to(wide), None if weights is None else weights.to(wide), *graph)
    return _rows.divided(total, edges._degrees).to(x.dtype)


def _by_messages(
    x: torch.Tensor,
    weights: torch.Tensor | None,
    source: torch.Tensor,
    target: torch.Tensor,
    targets: int,
    reduce: Reduction,
) -> torch.Tensor:
    messages = gather(x, source)
    return scatter(
        messages if weights is None else _rows.as_column(weights, messages) * messages,
        target,
        targets,
        reduce,
    )


@torch.library.custom_op("atomsmith::plan", mutates_args=())
def _plan(index: torch.Tensor, size: int) -> torch.Tensor:
    entries: torch.Tensor = ScatterPlan(index, size, wait=False).entries
    return entries


@_plan.register_fake
def _empty_plan(index: torch.Tensor, _size: int) -> torch.Tensor:
    return index.new_empty(index.shape, dtype=torch.int64)


def _compute(
    x: torch.Tensor,
    weights: torch.Tensor | None,
    source: torch.Tensor,
    target: torch.Tensor,
    by_source: torch.Tensor,
    by_target: torch.Tensor,
    targets: int,
) -> torch.Tensor:
    if weights is not None and weights.dim() > 1:
        heads = [
            _compute(part, factors, source, target, by_source, by_target, targets)
            for part, factors in zip(x.unbind(1), weights.unbind(1), strict=True)
        ]
        return torch.stack(heads, 1) if heads else _empty_result(x, targets)
    out = x.new_zeros((targets, *x.shape[1:]))
    output = Output(out, "x")
    terms = Terms(
        output.beside(by_target, "edges"),
        output.beside(x.resolve_neg().contiguous(), "x"),
        is_planned=True,
        source=output.beside(source, "edges"),
        weights=None if weights is None else output.beside(weights.resolve_neg().contiguous(), "weights"),
    )
    output.fill(_work.reduce(headers_of(None), "add", output.cells.dtype, out.itemsize, None, False), terms)
    return out


def _empty_result(x: torch.Tensor, *arguments: Any) -> torch.Tensor:
    return x.new_empty((arguments[-1], *x.shape[1:]))


class _Rules:
    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
        x, weights, *graph, ctx.targets = inputs
        ctx.sources = x.shape[0]
        # Only the derivative by the weights needs the features.
        kept = (None if weights is None else x, weights, *graph)
        ctx.save_for_backward(*kept)
        ctx.save_for_forward(*kept)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        x, weights, source, target, by_source, by_target = ctx.saved_tensors
        of_x = of_weights = None
        if ctx.needs_input_grad[0]:
            of_x = _sum(gradient, weights, target, source, by_target, by_source, ctx.sources)
        if weights is not None and ctx.needs_input_grad[1]:
            products = gather(gradient, target) * gather(x, source)
            of_weights = products.unsqueeze(-1).sum(tuple(range(weights.dim(), products.dim() + 1)))
        return of_x, of_weights, None, None, None, None, None

    @staticmethod
    def tangent(ctx: Any, saved: Any, of_x: torch.Tensor, of_weights: Any, *_others: None) -> torch.Tensor:
        x, weights, *graph = saved
        result = _sum(of_x, weights, *graph, ctx.targets)
        return result if weights is None else result + _sum(x, of_weights, *graph, ctx.targets)

    @staticmethod
    def vmap(info: Any, axes: tuple[int | None, ...], *arguments: Any) -> tuple[torch.Tensor, int]:
        x, weights, source, target, *_, targets = arguments
        if any(axis is not None for axis in axes[1:]):
            each = functools.partial(_by_messages, targets=targets, reduce="sum")
            return torch.vmap(each, axes[:4])(x, weights, source, target), 0
        # The batch becomes a part of each row.
        return _sum(x.movedim(axes[0], -1), *arguments[1:]), x.dim() - 1


_sum = Operator("propagate_kernel", _compute, _empty_result, _Rules)
