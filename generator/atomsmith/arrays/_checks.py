"""What the arrays of a call must have in common. Nothing has been written when one of these raises."""

import math
import operator
from typing import Any

from atomsmith.arrays._dtypes import INTEGERS
from atomsmith.arrays._libraries import Library, library_of
from atomsmith.arrays._view import CPU, View

_MOST_THREADS = 2**31 - 1


def views(out: Any, index: Any, values: Any) -> tuple[Library, View, tuple[View, View]]:
    library = _library(out, "out")
    cells = library.view(out, "out")
    keys = _integers(_view_beside(cells, library, index, "index"))
    operands = _view_beside(cells, library, values, "values")
    if operands.dtype != cells.dtype:
        raise TypeError(f"`values` holds {operands.dtype}, and `out` holds {cells.dtype}")
    if not cells.shape:
        raise ValueError("`out` must have at least one dimension")
    expected = keys.shape + cells.shape[1:]
    if operands.shape != expected:
        raise ValueError(
            f"`values` has the shape {operands.shape}, and needs {expected}: "
            "that of `index`, followed by that of a row of `out`"
        )
    return library, cells, (keys, operands)


def counting_views(counts: Any, index: Any) -> tuple[Library, View, View]:
    library = _library(counts, "counts")
    cells = _integers(library.view(counts, "counts"))
    if len(cells.shape) != 1:
        raise ValueError(f"`counts` must have one dimension, and has the shape {cells.shape}")
    return library, cells, _integers(_view_beside(cells, library, index, "index"))


def positions_view(library: Library, out: View, index: View, positions: Any) -> View:
    view = _integers(_view_beside(out, library, positions, "positions"))
    count = math.prod(index.shape)
    if view.dtype.startswith("u") or count >= 2 ** (8 * view.itemsize - 1):
        raise TypeError(f"`positions` must be able to hold -1 to {count}, which {view.dtype} cannot")
    if view.shape != out.shape:
        raise ValueError(f"`positions` has the shape {view.shape}, and `out` has {out.shape}")
    return view


def check_memory(library: Library, written: tuple[View, ...], read: tuple[View, ...]) -> None:
    others = read
    for view in written:
        library.check_writable(view)
        if view.strides is not None and view.repeats_elements():
            raise ValueError(f"`{view.name}` has elements that share memory, as a broadcast array does")
        for other in others:
            if view.overlaps(other):
                raise ValueError(f"`{view.name}` shares memory with `{other.name}`; pass a copy of one")
        others += (view,)
    for view in others:
        if not view.is_plain and view.device != CPU and not view.is_aligned():
            raise ValueError(f"`{view.name}` is not aligned to the size of its elements, as a GPU needs")


def thread_count(threads: int | None) -> int | None:
    if threads is None:
        return None
    if operator.index(threads) < 1:
        raise ValueError(f"`threads` must be at least 1, not {threads}")
    return min(threads, _MOST_THREADS)


def _library(array: Any, name: str) -> Library:
    library = library_of(array.__class__)
    if library is None:
        raise TypeError(f"`{name}` must be a NumPy, CuPy or PyTorch array, not {type(array).__name__}")
    return library


def _view_beside(first: View, library: Library, array: Any, name: str) -> View:
    its_library = _library(array, name)
    view = its_library.view(array, name)
    if view.device != first.device:
        raise ValueError(f"`{name}` is on {_place(view)}, and `{first.name}` is on {_place(first)}")
    if its_library is not library:  # Each has a current stream of its own.
        raise TypeError(f"`{name}` is {its_library.NAME}'s, and `{first.name}` is {library.NAME}'s")
    return view


def _integers(view: View) -> View:
    if view.dtype not in INTEGERS:
        raise TypeError(f"`{view.name}` must hold integers, not {view.dtype}")
    return view


def _place(view: View) -> str:
    return "the CPU" if view.device == CPU else f"GPU {view.device}"
