"""Sends PyTorch's own scatters and gathers of whole rows through ours."""

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from atomsmith.arrays.pytorch import _rows
from atomsmith.arrays.pytorch._gather import gather
from atomsmith.arrays.pytorch._scatter import scatter


class Rerouting(TorchFunctionMode):
    """It knows these calls as PyTorch Geometric makes them. Any other goes on as it is."""

    def __torch_function__(
        self, function: Callable[..., Any], _types: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        match function, arguments, options or None:
            case torch.Tensor.index_select, (x, int(axis), index), None if _is_gather(x, axis, index):
                return gather(x, index)
            case torch.Tensor.scatter_add_, (out, int(axis), index, values), None:
                if (rows := _row_index(out, axis, index, values)) is not None:
                    return out.add_(_along(axis, values, rows, out.shape[axis], "sum"))
            case (
                torch.Tensor.scatter_reduce_,
                (out, int(axis), index, values),
                {"reduce": "amax" | "amin" as reduce, "include_self": False},
            ):
                if (rows := _row_index(out, axis, index, values)) is not None:
                    return _select_into(out, axis, values, rows, reduce)
        return function(*arguments, **(options or {}))


def _are_plain(*tensors: Any) -> bool:
    return all(type(tensor) is torch.Tensor and tensor.layout is torch.strided for tensor in tensors)


def _is_gather(x: Any, axis: int, index: Any) -> bool:
    return (
        _are_plain(x, index)
        and x.is_floating_point()
        and x.dim() > 0
        and axis in (0, -x.dim())
        and index.dim() == 1
    )


def _row_index(out: Any, axis: int, index: Any, values: Any) -> torch.Tensor | None:
    """The vector that `index` is a broadcast of, if the call takes whole rows of floats."""
    if not (_are_plain(out, index, values) and values.is_floating_point() and values.numel()):
        return None
    if out.dtype != values.dtype or index.shape != values.shape or not out.dim() == index.dim() > 0:
        return None
    index, out = index.movedim(axis, 0), out.movedim(axis, 0)
    is_broadcast = all(index.shape[other] == 1 or index.stride(other) == 0 for other in range(1, index.dim()))
    return (
        index[(..., *[0] * (index.dim() - 1))] if is_broadcast and out.shape[1:] == index.shape[1:] else None
    )


def _along(axis: int, values: torch.Tensor, index: torch.Tensor, size: int, reduce: Any) -> torch.Tensor:
    return scatter(values.movedim(axis, 0), index, size, reduce).movedim(0, axis)


def _select_into(
    out: torch.Tensor, axis: int, values: torch.Tensor, index: torch.Tensor, reduce: str
) -> torch.Tensor:
    size = out.shape[axis]
    has_values = scatter(torch.ones_like(index, dtype=torch.int64), index, size) != 0
    has_values = _rows.as_column(has_values, out).movedim(0, axis)
    return out.copy_(torch.where(has_values, _along(axis, values, index, size, reduce), out))
