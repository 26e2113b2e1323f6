"""The operator `atomsmith::scatter`, with its derivatives."""

import math
from typing import Any, Literal

import torch

from atomsmith.arrays import _checks, _work
from atomsmith.arrays._call import Terms
from atomsmith.arrays._headers import headers_of
from atomsmith.arrays.pytorch import _gather, _rows
from atomsmith.arrays.pytorch._dispatch import Operator, Output, is_watched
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
    return _kernel(values, index, size, reduce, reproducible, wait, skip)


def sum_by_pytorch(values: torch.Tensor, index: torch.Tensor, size: int) -> torch.Tensor:
    spread = index if index.dtype == torch.int64 else index.long()
    out = values.new_zeros((size, *values.shape[1:]))
    # What follows is quicker, but no transform or trace would get it right.
    if torch.compiler.is_compiling() or is_watched((values, index)):
        return out.scatter_add(
            0, _rows.as_column(_rows.checked(spread, size), values).expand_as(values), values
        )
    if values.dim() > 1:
        spread = spread.as_strided(values.shape, (*spread.stride(), *[0] * (values.dim() - 1)))
    return out.scatter_add_(0, spread, values)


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


def _compute(
    values: torch.Tensor,
    index: torch.Tensor,
    size: int,
    reduce: str,
    reproducible: bool,
    wait: bool,
    skip: int | None,
) -> torch.Tensor:
    selects = reduce in ("amax", "amin")
    operation, start = _selection(values.dtype, reduce == "amax") if selects else ("add", 0)
    out = values.new_full((size, *values.shape[1:]), start)
    output = Output(out, "values")
    keys, cell = output.beside(index, "index"), (output.cells.dtype, output.cells.itemsize, None)
    terms = Terms(
        keys, output.beside(values.resolve_conj().resolve_neg(), "values"), _checks.skipped(skip, keys)
    )
    is_exact = not selects and (reproducible or torch.are_deterministic_algorithms_enabled())
    if reduce == "mean":
        output.fill(_work.mean(headers_of(None), *cell, is_exact), terms, wait)
    else:
        output.fill(_work.reduce(headers_of(None), operation, *cell, is_exact), terms, wait)
    if selects:
        # A row that still holds `start` may have been given that very value.
        counts = index.new_zeros(size, dtype=torch.int64)
        Output(counts, "index").fill(_work.count("int64"), terms._replace(values=None))
        out.masked_fill_(_rows.as_column(counts == 0, out), 0)
    return out


def _empty_result(values: torch.Tensor, _index: torch.Tensor, size: int, *_options: object) -> torch.Tensor:
    return values.new_empty((size, *values.shape[1:]))


def _selection(dtype: torch.dtype, largest: bool) -> tuple[str, float]:
    """The operation, and a value that any other beats."""
    if dtype.is_floating_point:
        return ("fmaximum", -math.inf) if largest else ("fminimum", math.inf)
    least, most = (False, True) if dtype == torch.bool else (torch.iinfo(dtype).min, torch.iinfo(dtype).max)
    return ("max", least) if largest else ("min", most)


class _Rules:
    """The derivatives are made of operators that have their own, and can be traced."""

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
            result = _gather.gather(gradient, index, ctx.skip)
        elif ctx.reduce == "mean":
            counts = scatter(
                torch.ones_like(index, dtype=torch.int64), index, gradient.shape[0], skip=ctx.skip
            )
            result = _gather.gather(_rows.divided(gradient, counts), index, ctx.skip)
        else:
            has_won, share = _winners(index, ctx.skip, *selection)
            result = has_won * _gather.gather(share(gradient), index, ctx.skip)
        return result, None, None, None, None, None, None

    @staticmethod
    def tangent(ctx: Any, saved: Any, tangent: torch.Tensor, *_others: None) -> torch.Tensor:
        index, *selection = saved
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
    has_won = values == _gather.gather(out, index, skip)
    is_short = isinstance(index.shape[0], int) and index.shape[0] < 2**31
    winners = scatter(has_won.to(torch.int32 if is_short else torch.int64), index, out.shape[0], skip=skip)
    # As in PyTorch, all the values of a cell that is NaN get NaN.
    return has_won, lambda cells: _rows.divided(cells, winners).masked_fill(out.isnan(), math.nan)


_kernel = Operator("scatter_kernel", _compute, _empty_result, _Rules)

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
