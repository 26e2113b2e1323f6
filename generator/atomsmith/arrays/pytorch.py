"""The PyTorch operator `atomsmith::scatter`, with gradients. Importing this module registers it."""

import math
from typing import Any, Literal

import torch

from atomsmith.arrays import scatter_count, scatter_mean, scatter_reduce
from atomsmith.errors import unknown

__all__ = ["scatter"]

_REDUCTIONS = ("sum", "mean", "amax", "amin")


def scatter(
    values: torch.Tensor,
    index: torch.Tensor,
    size: int,
    reduce: Literal["sum", "mean", "amax", "amin"] = "sum",
    *,
    reproducible: bool = False,
    wait: bool = True,
) -> torch.Tensor:
    """A new tensor of `size` rows, in which row k reduces every `values[i]` whose `index[i]` is k.

    A row with no values is zero. `amax` and `amin` propagate NaN, and values that tie share the gradient.
    The options are those of `atomsmith.arrays.scatter_reduce`, and `torch.use_deterministic_algorithms`
    turns `reproducible` on.
    """
    if torch.autograd.forward_ad.unpack_dual(values).tangent is not None:
        # A custom operator would drop the tangent without a word.
        raise NotImplementedError("scatter has gradients in reverse mode only")
    result: torch.Tensor = _operator(values, index, size, reduce, reproducible, wait)
    return result


@torch.library.custom_op("atomsmith::scatter", mutates_args=())
def _operator(
    values: torch.Tensor,
    index: torch.Tensor,
    size: int,
    reduce: str = "sum",
    reproducible: bool = False,
    wait: bool = True,
) -> torch.Tensor:
    out: torch.Tensor = _empty_result(values, index, size, reduce)
    if reduce in ("amax", "amin"):
        _select(out, index, values, reduce == "amax", wait)
        return out
    reproducible = reproducible or torch.are_deterministic_algorithms_enabled()
    if reduce == "sum":
        scatter_reduce(out.zero_(), index, values, "add", reproducible=reproducible, wait=wait)
    else:
        scatter_mean(out.zero_(), index, values, reproducible=reproducible, wait=wait)
    return out


@_operator.register_fake
def _empty_result(
    values: torch.Tensor,
    index: torch.Tensor,
    size: int,
    reduce: str = "sum",
    reproducible: bool = False,
    wait: bool = True,
) -> torch.Tensor:
    if reduce not in _REDUCTIONS:
        raise ValueError(unknown("reduction", reduce, _REDUCTIONS))
    if index.dtype not in (torch.int32, torch.int64):  # The gradient's index_select takes no others.
        raise TypeError(f"`index` must hold torch.int32 or torch.int64, not {index.dtype}")
    if index.dim() != 1 or values.dim() == 0:
        raise ValueError(
            "`index` must have one dimension, and `values` at least one; "
            f"their shapes are {tuple(index.shape)} and {tuple(values.shape)}"
        )
    if (reduce == "mean" and not values.is_floating_point()) or (reduce != "sum" and values.is_complex()):
        raise TypeError(f"`{reduce}` does not take {values.dtype}")
    torch._check_value(size >= 0, lambda: f"`size` is {size}, and may not be negative")
    return values.new_empty((size, *values.shape[1:]))


def _select(out: torch.Tensor, index: torch.Tensor, values: torch.Tensor, largest: bool, wait: bool) -> None:
    if values.is_floating_point():
        operation, start = ("fmaximum", -math.inf) if largest else ("fminimum", math.inf)
    elif values.dtype == torch.bool:
        operation, start = ("max", False) if largest else ("min", True)
    else:
        limits = torch.iinfo(values.dtype)
        operation, start = ("max", limits.min) if largest else ("min", limits.max)
    scatter_reduce(out.fill_(start), index, values, operation, wait=wait)
    # A row that still holds `start` may have been given that very value.
    counts = index.new_zeros(len(out), dtype=torch.int64)
    scatter_count(counts, index, wait=False)
    out.masked_fill_(_as_column(counts == 0, out), 0)


def _as_column(numbers: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    return numbers[(..., *[None] * (rows.dim() - 1))]


def _save(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
    values, index, _, ctx.reduce, _, _ = inputs
    ctx.save_for_backward(index, *((values, output) if ctx.reduce in ("amax", "amin") else ()))


def _backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    """Made of operators that have gradients themselves, so that it can be traced and differentiated."""
    index, *selection = ctx.saved_tensors
    size = gradient.shape[0]
    if ctx.reduce == "sum":
        result = gradient.index_select(0, index)
    elif ctx.reduce == "mean":
        counts = scatter(torch.ones_like(index, dtype=torch.int64), index, size, wait=False)
        result = _shared(gradient, _as_column(counts, gradient)).index_select(0, index)
    else:
        values, out = selection
        has_won = values == out.index_select(0, index)
        winners = scatter(has_won.to(torch.int64), index, size, wait=False)
        # As in PyTorch, all the values of a cell that is NaN get NaN.
        result = has_won * _shared(gradient, winners).masked_fill(out.isnan(), math.nan).index_select(
            0, index
        )
    return result, None, None, None, None, None


def _shared(gradient: torch.Tensor, among: torch.Tensor) -> torch.Tensor:
    # A 16-bit float cannot hold a large count.
    wide = torch.promote_types(gradient.dtype, torch.float32)
    return (gradient.to(wide) / among.clamp(min=1)).to(gradient.dtype)


_operator.register_autograd(_backward, setup_context=_save)
