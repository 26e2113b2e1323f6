"""Fetches rows by an index. It is the derivative of a sum by that index, which in turn is its own."""

import math
from typing import Any

import torch

from atomsmith.arrays import _checks, _work
from atomsmith.arrays._call import Terms
from atomsmith.arrays.pytorch import _rows, _scatter
from atomsmith.arrays.pytorch._dispatch import Output, is_watched

_FEWEST_ROWS = 2**18
_PIECE = 16


def gather(rows: torch.Tensor, index: torch.Tensor, skip: int | None = None) -> torch.Tensor:
    """A skipped index gets zeros."""
    if torch.compiler.is_compiling() or is_watched((rows, index)) or len(index) < _FEWEST_ROWS:
        return _by_pytorch(rows, index, skip)
    result: torch.Tensor = _Gather.apply(rows, index, skip)
    return result


def _by_pytorch(rows: torch.Tensor, index: torch.Tensor, skip: int | None) -> torch.Tensor:
    if skip is not None:
        index = index.masked_fill(index == skip, rows.shape[0])
        rows = torch.cat([rows, rows.new_zeros(1, *rows.shape[1:])])
    return rows.index_select(0, _rows.checked(index, rows.shape[0]))


def _gains(rows: torch.Tensor, row_bytes: int) -> bool:
    """PyTorch gives each aligned row a block of threads, which for a short one takes many times as long."""
    return rows.is_cuda and 0 < row_bytes <= 1024


class _Gather(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: torch.Tensor, index: torch.Tensor, skip: int | None) -> torch.Tensor:
        ctx.size, ctx.skip = len(rows), skip
        ctx.save_for_backward(index)
        ctx.save_for_forward(index)
        rows = rows.resolve_conj().resolve_neg().contiguous()
        row_bytes = math.prod(rows.shape[1:]) * rows.itemsize
        if not _gains(rows, row_bytes) or row_bytes % _PIECE or rows.data_ptr() % _PIECE:
            return _by_pytorch(rows, index, skip)
        out = rows.new_empty((len(index), *rows.shape[1:]))
        output = Output(out, "values")
        keys = output.beside(index, "index")
        terms = Terms(keys, output.beside(rows, "values"), _checks.skipped(skip, keys))
        output.fill(_work.gather(), terms, shape=(len(rows), row_bytes))
        return out

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return _scatter.scatter(gradient, ctx.saved_tensors[0], ctx.size, skip=ctx.skip), None, None

    @staticmethod
    def jvp(ctx: Any, tangent: torch.Tensor, *_others: None) -> torch.Tensor:
        return gather(tangent, ctx.saved_tensors[0], ctx.skip)
