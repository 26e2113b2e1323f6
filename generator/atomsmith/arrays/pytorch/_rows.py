"""Small steps on tensors whose first axis is indexed. All have gradients, and can be traced."""

import torch


def as_column(numbers: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    return numbers[(..., *[None] * (rows.dim() - numbers.dim()))]


def divided(rows: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    # A 16-bit float cannot hold a large count.
    wide = torch.promote_types(rows.dtype, torch.float32)
    return (rows.to(wide) / as_column(counts, rows).clamp(min=1)).to(rows.dtype)


def checked(index: torch.Tensor, size: int) -> torch.Tensor:
    """For one of PyTorch's own operators. Once compiled, some would count a negative index from the end."""
    is_traced = torch.compiler.is_compiling() or type(index) is not torch.Tensor
    return index.masked_fill(index < 0, size) if is_traced else index


def check_index(index: torch.Tensor, name: str) -> None:
    if index.dtype not in (torch.int32, torch.int64):  # The gradient's index_select takes no others.
        raise TypeError(f"`{name}` must hold torch.int32 or torch.int64, not {index.dtype}")
    if index.dim() != 1:
        raise ValueError(f"`{name}` must have one dimension, and has the shape {tuple(index.shape)}")
