"""The functions of the package `torch_scatter`: `from atomsmith.arrays import torch_scatter`.

`index` is broadcast to `src`, and selects along `dim`. With `out`, the result is reduced into that tensor.
"""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from atomsmith.arrays import pytorch
from atomsmith.arrays.pytorch._scatter import Reduction
from atomsmith.errors import unknown


def scatter_sum(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """The sum of the values for each index."""
    total = _reduced(src, index, dim, _size(index, dim, out, dim_size), "sum")
    return total if out is None else out.add_(total)


def scatter_mul(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """The product of the values for each index, by PyTorch's own kernel. It is one where there are none."""
    shape = list(src.shape)
    shape[dim] = _size(index, dim, out, dim_size)
    product = src.new_ones(shape).scatter_reduce(dim, _spread(index, src, dim), src, "prod")
    return product if out is None else out.mul_(product)


def scatter_mean(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """The mean of the values for each index. Any `out` joins their sum, and integers round down."""
    size = _size(index, dim, out, dim_size)
    if out is None and src.is_floating_point():
        return _reduced(src, index, dim, size, "mean")
    total, counts = scatter_sum(src, index, dim, out, size), _counts(src, index, dim, size).clamp(min=1)
    return total.div_(counts, rounding_mode=None if total.is_floating_point() else "floor")


def scatter_min(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """The least value for each index, and its first position; for none, 0 and `src.size(dim)`."""
    return _selected(src, index, dim, out, dim_size, "amin")


def scatter_max(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """As `scatter_min`, for the greatest."""
    return _selected(src, index, dim, out, dim_size, "amax")


scatter_add = scatter_sum
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sum": scatter_sum,
    "add": scatter_sum,
    "mul": scatter_mul,
    "mean": scatter_mean,
    "min": scatter_min,
    "max": scatter_max,
}


def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """One of the functions above, without any positions."""
    return _values(_named(reduce)(src, index, dim, out, dim_size))


def segment_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None, reduce: str = "sum"
) -> Tensor:
    """`scatter` along the last dimension of `index`, which is sorted."""
    return _values(_by_index(reduce)(src, index, out, dim_size))


def segment_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None, reduce: str = "sum") -> Tensor:
    """Reduces each range from `indptr[..., k]` to `indptr[..., k + 1]`. It replaces what any `out` holds."""
    return _values(_by_offsets(reduce)(src, indptr, out))


def gather_coo(src: Tensor, index: Tensor, out: Tensor | None = None) -> Tensor:
    """Gives each element of `index` its value of `src`, along the last dimension of `index`."""
    dim = index.dim() - 1
    shape = (*src.shape[:dim], index.shape[-1], *src.shape[dim + 1 :])
    result = src.gather(dim, _aligned(index, src, dim).long().expand(shape))
    return result if out is None else out.copy_(result)


def gather_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Repeats each value of `src` over its range."""
    dim = indptr.dim() - 1
    count = out.shape[dim] if out is not None else int(indptr.flatten()[-1]) if src.numel() else 0
    index = _segment_of_each(indptr, count)
    padded = torch.cat([src, src.new_zeros((*src.shape[:dim], 1, *src.shape[dim + 1 :]))], dim)
    result = gather_coo(padded, index)
    return (
        result if out is None else out.copy_(result.where(_aligned(index < src.shape[dim], result, dim), out))
    )


def scatter_softmax(src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None) -> Tensor:
    """The softmax of each value among those with its index."""
    size, centred, _ = _centred(src, index, dim, dim_size)
    powers = centred.exp()
    return powers / _of_each(_reduced(powers, index, dim, size, "sum"), index, src, dim)


def scatter_log_softmax(
    src: Tensor, index: Tensor, dim: int = -1, eps: float = 1e-12, dim_size: int | None = None
) -> Tensor:
    """The logarithm of `scatter_softmax`."""
    size, centred, _ = _centred(src, index, dim, dim_size)
    return centred - _of_each((_reduced(centred.exp(), index, dim, size, "sum") + eps).log(), index, src, dim)


def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
) -> Tensor:
    """The logarithm of the sum of the exponentials for each index; for none, 0 or what `out` holds."""
    size, centred, peaks = _centred(src, index, dim, _size(index, dim, out, dim_size))
    total = _reduced(centred.exp(), index, dim, size, "sum")
    result, is_empty = (total + eps).log() + peaks, total == 0
    if out is None:
        return result.masked_fill(is_empty, 0)
    old = out.clone()
    return out.copy_(old.where(is_empty, old.logaddexp(result)))


def scatter_std(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    unbiased: bool = True,
) -> Tensor:
    """The standard deviation of the values for each index. Any `out` is added to their squared deviations."""
    size = _size(index, dim, out, dim_size)
    deviations = src - _of_each(_reduced(src, index, dim, size, "mean"), index, src, dim)
    counts = (_counts(src, index, dim, size) - int(unbiased)).clamp(min=1)
    variance = scatter_sum(deviations.square(), index, dim, out, size) / counts
    # The root of zero has no finite gradient.
    return variance.masked_fill(variance == 0, 1).sqrt().masked_fill(variance == 0, 0)


def _named(reduce: str) -> Callable[..., Any]:
    if reduce not in _FUNCTIONS:
        raise ValueError(unknown("reduction", reduce, _FUNCTIONS))
    return _FUNCTIONS[reduce]


def _values(result: Tensor | tuple[Tensor, Tensor]) -> Tensor:
    return result[0] if isinstance(result, tuple) else result


def _by_index(reduce: str) -> Callable[..., Any]:
    function = _named(reduce)

    def segment(src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None) -> Any:
        """`segment_coo` with one reduction. A minimum or maximum comes with its positions."""
        return function(src, index, index.dim() - 1, out, dim_size)

    return segment


def _by_offsets(reduce: str) -> Callable[..., Any]:
    function = _named(reduce)

    def segment(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Any:
        """`segment_csr` with one reduction. A minimum or maximum comes with its positions."""
        dim, size = indptr.dim() - 1, max(indptr.shape[-1] - 1, 0)
        # One more row takes the values that lie in no range.
        padded = function(src, _segment_of_each(indptr, src.shape[dim]), dim, None, size + 1)
        result, *positions = (
            each.narrow(dim, 0, size) for each in (padded if isinstance(padded, tuple) else [padded])
        )
        result = result.contiguous() if out is None else out.copy_(result)
        return (result, positions[0].contiguous()) if positions else result

    return segment


def _segment_of_each(indptr: Tensor, count: int) -> Tensor:
    """For a position in no range, it is the number of ranges."""
    places = torch.arange(count, dtype=indptr.dtype, device=indptr.device).expand(*indptr.shape[:-1], count)
    index = torch.searchsorted(indptr.contiguous(), places.contiguous(), right=True) - 1
    return index.masked_fill(index < 0, max(indptr.shape[-1] - 1, 0))


def _size(index: Tensor, dim: int, out: Tensor | None, dim_size: int | None) -> int:
    if out is not None:
        return int(out.shape[dim])
    return dim_size if dim_size is not None else int(index.max()) + 1 if index.numel() else 0


def _aligned(index: Tensor, src: Tensor, dim: int) -> Tensor:
    """A vector lies along `dim`, and any other index starts at the first dimension."""
    before = dim % src.dim() if index.dim() == 1 else 0
    return index[(*[None] * before, ..., *[None] * (src.dim() - index.dim() - before))]


def _spread(index: Tensor, src: Tensor, dim: int) -> Tensor:
    return _aligned(index, src, dim).long().expand(src.shape)


def _of_each(cells: Tensor, index: Tensor, src: Tensor, dim: int) -> Tensor:
    return cells.gather(dim, _spread(index, src, dim))


def _counts(src: Tensor, index: Tensor, dim: int, size: int) -> Tensor:
    aligned = _aligned(index, src, dim)
    shape = list(aligned.shape)
    shape[dim] = src.shape[dim]
    return _reduced(index.new_ones(shape, dtype=torch.int64), aligned, dim, size, "sum")


def _reduced(src: Tensor, index: Tensor, dim: int, size: int, reduce: Reduction) -> Tensor:
    """The dimensions along which the index does not vary make up a row."""
    dim, index = dim % src.dim(), _aligned(index, src, dim)
    varying = [
        axis
        for axis in range(src.dim())
        if axis != dim and index.shape[axis] != 1 and index.stride(axis) != 0
    ]
    leading, front = [*varying, dim], list(range(len(varying) + 1))
    values = src.movedim(leading, front)
    outer, row = values.shape[: len(varying)], values.shape[len(front) :]
    groups = math.prod(outer)
    keys = index.movedim(leading, front)[(..., *[slice(1)] * len(row))].expand(
        *values.shape[: len(front)], *[1] * len(row)
    )
    keys = keys.reshape(groups, src.shape[dim])
    if varying:
        # Each group gets rows of its own, which a bad index must not reach.
        moved = keys + size * torch.arange(groups, device=keys.device)[:, None]
        keys = moved.masked_fill((keys < 0) | (keys >= size), groups * size)
    out = pytorch.scatter(values.flatten(0, len(varying)), keys.flatten(), groups * size, reduce)
    return out.view(*outer, size, *row).movedim(front, leading).contiguous()


def _selected(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None, reduce: Reduction
) -> tuple[Tensor, Tensor]:
    size, count, plain = _size(index, dim, out, dim_size), src.shape[dim], src.detach()
    best = _reduced(plain, index, dim, size, reduce)
    has_won = (plain == _of_each(best, index, src, dim)) | plain.isnan()
    # Counted from the end, the first winner is the greatest, and a cell with none gets zero.
    from_end = _aligned(torch.arange(count, 0, -1, device=src.device), src, dim)
    positions = count - _reduced(has_won * from_end, index, dim, size, "amax")
    is_empty = positions == count
    result = src.gather(dim, positions.clamp(max=count - 1)).masked_fill(is_empty, 0) if count else best
    if out is None:
        return result, positions
    stays = is_empty | (out > result if reduce == "amax" else out < result)
    return out.copy_(out.where(stays, result)), positions.masked_fill(stays, count)


def _centred(src: Tensor, index: Tensor, dim: int, dim_size: int | None) -> tuple[int, Tensor, Tensor]:
    """The size, each value less the peak of its cell, and those peaks."""
    if not src.is_floating_point():
        raise ValueError(f"`src` must hold floating-point numbers, not {src.dtype}")
    size = _size(index, dim, None, dim_size)
    peaks = _reduced(src.detach(), index, dim, size, "amax").nan_to_num(nan=0, posinf=0, neginf=0)
    return size, src - _of_each(peaks, index, src, dim), peaks


segment_sum_coo = segment_add_coo = _by_index("sum")
segment_mean_coo, segment_min_coo, segment_max_coo = map(_by_index, ("mean", "min", "max"))
segment_sum_csr = segment_add_csr = _by_offsets("sum")
segment_mean_csr, segment_min_csr, segment_max_csr = map(_by_offsets, ("mean", "min", "max"))
