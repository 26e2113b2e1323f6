"""Scatters and message passing for PyTorch, with gradients. Importing it registers its operators."""

from atomsmith.arrays.pytorch._propagate import Edges, propagate
from atomsmith.arrays.pytorch._scatter import scatter

__all__ = ["Edges", "propagate", "scatter"]
