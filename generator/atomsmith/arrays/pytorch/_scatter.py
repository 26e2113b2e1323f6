"""The operator `atomsmith::scatter`, with its derivatives."""

import math
from typing import Any, Literal

import torch

from atomsmith.arrays import scatter_count, scatter_mean, scatter_reduce
from atomsmith.arrays.pytorch import _rows
from atomsmith.errors import unknown

Reduction = Literal["sum", "mean", "amax", "amin"]
REDUCTIONS = ("sum", "mean", "amax", "amin")

# Up to these, PyTorch's kernel ends before Python could start ours. Its sums do not stall in so few rows.
_SMALL_ROWS, _SMALL_VALUES = 2**16, 2**23
_MOST_FUSED_ROWS = 2**22


def scatter(
    values: torch.Tensor,
    index: torch.Tensor,
    size: int,
    reduce: Reduction = "sum",
    *,
    skip: int | None = None,
    reproducible: bool = False,
    wait: bool = False,
) -> torch.Tensor:
    """A new tensor of `size` rows, in which row k reduces every `values[i]` whose `index[i]` is k.

    A row with no values is zero. `amax` and `amin` propagate NaN, and values that tie share the gradient.
    The options are those of `atomsmith.arrays.scatter_reduce`, and `torch.use_deterministic_algorithms`
    turns `reproducible` on.
    """
    _check(values, index, size, reduce)
    is_compiling = torch.compiler.is_compiling()
    is_plain_sum = reduce == "sum" and skip is None and values.dtype in (torch.float32, torch.float64)
    if (
        is_plain_sum
        and values.is_cuda
        and not (wait or reproducible or torch.are_deterministic_algorithms_enabled())
    ):
        rows = values.shape[0]
        if (
            rows <= _MOST_FUSED_ROWS
            if is_compiling
            else rows <= _SMALL_ROWS and values.numel() <= _SMALL_VALUES
        ):
            return sum_by_pytorch(values, index, size)
    # The compiler traces no function that has forward derivatives.
    apply = _kernel if is_compiling else _Scatter.apply
    result: torch.Tensor = apply(values, index, size, reduce, reproducible, wait, skip)
    return result


def sum_by_pytorch(values: torch.Tensor, index: torch.Tensor, size: int) -> torch.Tensor:
    spread = _rows.as_column(_rows.checked(index.long(), size), values).expand_as(values)
    return values.new_zeros((size, *values.shape[1:])).scatter_add(0, spread, values)


def _check(values: torch.Tensor, index: torch.Tensor, size: int, reduce: str) -> None:
    if reduce not in REDUCTIONS:
        raise ValueError(unknown("reduction", reduce, REDUCTIONS))
    _rows.check_index(index, "index")
    if values.dim() == 0 or values.shape[0] != index.shape[0]:
        needed = (index.shape[0], *values.shape[1:])
        raise ValueError(
            f"`values` has the shape {tuple(values.shape)}, and needs {needed}: a row for each index"
        )
    if (reduce == "mean" and not values.is_floating_point()) or (reduce != "sum" and values.is_complex()):
        raise TypeError(f"`{reduce}` does not take {values.dtype}")
    if isinstance(size, int) and size < 0:
        raise ValueError(f"`size` is {size}, and may not be negative")


@torch.library.custom_op("atomsmith::scatter_kernel", mutates_args=())
def _kernel(
    values: torch.Tensor,
    index: torch.Tensor,
    size: int,
    reduce: str,
    reproducible: bool,
    wait: bool,
    skip: int | None,
) -> torch.Tensor:
    out: torch.Tensor = _empty_result(values, index, size)
    values = values.resolve_conj().resolve_neg()
    if reduce in ("amax", "amin"):
        _select(out, index, values, reduce == "amax", wait, skip)
        return out
    reproducible = reproducible or torch.are_deterministic_algorithms_enabled()
    function = scatter_reduce if reduce == "sum" else scatter_mean
    function(out.zero_(), index, values, skip=skip, reproducible=reproducible, wait=wait)
    return out


@_kernel.register_fake
def _empty_result(values: torch.Tensor, _index: torch.Tensor, size: int, *_options: object) -> torch.Tensor:
    return values.new_empty((size, *values.shape[1:]))


def _select(
    out: torch.Tensor, index: torch.Tensor, values: torch.Tensor, largest: bool, wait: bool, skip: int | None
) -> None:
    if values.is_floating_point():
        operation, start = ("fmaximum", -math.inf) if largest else ("fminimum", math.inf)
    elif values.dtype == torch.bool:
        operation, start = ("max", False) if largest else ("min", True)
    else:
        limits = torch.iinfo(values.dtype)
        operation, start = ("max", limits.min) if largest else ("min", limits.max)
    scatter_reduce(out.fill_(start), index, values, operation, skip=skip, wait=wait)
    # A row that still holds `start` may have been given that very value.
    counts = index.new_zeros(len(out), dtype=torch.int64)
    scatter_count(counts, index, skip=skip, wait=False)
    out.masked_fill_(_rows.as_column(counts == 0, out), 0)


class _Scatter(torch.autograd.Function):
    """The derivatives are made of operators that have their own, and can be traced."""

    @staticmethod
    def forward(*arguments: Any) -> torch.Tensor:
        result: torch.Tensor = _kernel(*arguments)
        return result

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
        values, index, ctx.size, ctx.reduce, ctx.reproducible, _, ctx.skip = inputs
        kept = (index, values, output) if ctx.reduce in ("amax", "amin") else (index,)
        ctx.save_for_backward(*kept)
        ctx.save_for_forward(*kept)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        index, *selection = ctx.saved_tensors
        if ctx.reduce == "sum":
            result = _rows.gather(gradient, index, ctx.skip)
        elif ctx.reduce == "mean":
            counts = scatter(
                torch.ones_like(index, dtype=torch.int64), index, gradient.shape[0], skip=ctx.skip
            )
            result = _rows.gather(_rows.divided(gradient, counts), index, ctx.skip)
        else:
            has_won, share = _winners(index, ctx.skip, *selection)
            result = has_won * _rows.gather(share(gradient), index, ctx.skip)
        return result, None, None, None, None, None, None

    @staticmethod
    def jvp(ctx: Any, tangent: torch.Tensor, *_others: None) -> torch.Tensor:
        index, *selection = ctx.saved_tensors
        options = {"skip": ctx.skip, "reproducible": ctx.reproducible}
        if not selection:
            return scatter(tangent, index, ctx.size, ctx.reduce, **options)
        has_won, share = _winners(index, ctx.skip, *selection)
        result: torch.Tensor = share(scatter(has_won * tangent, index, ctx.size, **options))
        return result

    @staticmethod
    def vmap(info: Any, axes: tuple[int | None, ...], *arguments: Any) -> tuple[torch.Tensor, int]:
        values, index, size, reduce, reproducible, wait, skip = arguments
        options = {"reproducible": reproducible, "wait": wait}
        if axes[1] is None:
            # The batch becomes a part of each row.
            return scatter(values.movedim(axes[0], 1), index, size, reduce, skip=skip, **options), 1
        batch, index = info.batch_size, index.movedim(axes[1], 0)
        values = values.expand(batch, *values.shape) if axes[0] is None else values.movedim(axes[0], 0)
        # Each member gets rows of its own, which a bad index must not reach.
        moved = index + size * torch.arange(batch, device=index.device)[:, None]
        moved = moved.masked_fill((index < 0) | (index >= size), batch * size)
        if skip is not None:
            moved, skip = moved.masked_fill(index == skip, -1), -1
        out = scatter(values.flatten(0, 1), moved.flatten(), batch * size, reduce, skip=skip, **options)
        return out.unflatten(0, (batch, size)), 0


def _winners(
    index: torch.Tensor, skip: int | None, values: torch.Tensor, out: torch.Tensor
) -> tuple[torch.Tensor, Any]:
    """Which values equal their cell, and a function that divides each cell by the number of those."""
    has_won = values == _rows.gather(out, index, skip)
    winners = scatter(has_won.to(torch.int64), index, out.shape[0], skip=skip)
    # As in PyTorch, all the values of a cell that is NaN get NaN.
    return has_won, lambda cells: _rows.divided(cells, winners).masked_fill(out.isnan(), math.nan)


_kernel.register_autograd(_Scatter.backward, setup_context=_Scatter.setup_context)

_library = torch.library.Library("atomsmith", "FRAGMENT")
_library.define(
    'scatter(Tensor values, Tensor index, SymInt size, str reduce="sum", bool reproducible=False,'
    " bool wait=False, int? skip=None) -> Tensor"
)


def _operator(
    values: torch.Tensor,
    index: torch.Tensor,
    size: int,
    reduce: Reduction = "sum",
    reproducible: bool = False,
    wait: bool = False,
    skip: int | None = None,
) -> torch.Tensor:
    """A custom operator alone would drop a forward derivative without a word."""
    return scatter(values, index, size, reduce, skip=skip, reproducible=reproducible, wait=wait)


_library.impl("scatter", _operator, "CompositeImplicitAutograd")
