"""`out[index[i]] op= values[i]` on NumPy, CuPy and PyTorch arrays, through `<atomsmith/scatter.hpp>`.

It needs the extra `atomsmith[arrays]` and a compiler. Gradients are in `atomsmith.arrays.pytorch`.
"""

from atomsmith.arrays._build import CompileError
from atomsmith.arrays._functions import scatter_arg, scatter_count, scatter_mean, scatter_reduce

__all__ = ["CompileError", "scatter_arg", "scatter_count", "scatter_mean", "scatter_reduce"]
