"""`out[index[i]] op= values[i]` on NumPy, CuPy and PyTorch arrays, through `<atomsmith/scatter.hpp>`.

It needs the extra `atomsmith[arrays]`, and a compiler for any kernel that is not in its cache.
Gradients are in `atomsmith.arrays.pytorch`.
"""

from atomsmith.arrays._compilers import CompileError
from atomsmith.arrays._functions import scatter_arg, scatter_count, scatter_mean, scatter_reduce
from atomsmith.arrays._plan import ScatterPlan

__all__ = ["CompileError", "ScatterPlan", "scatter_arg", "scatter_count", "scatter_mean", "scatter_reduce"]
