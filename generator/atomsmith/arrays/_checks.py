"""What the arrays of a call must have in common. Nothing has been written when one of these raises."""

import math
import numbers
import operator
from typing import Any

import numpy

from atomsmith.arrays._dtypes import INTEGERS, WIDER
from atomsmith.arrays._libraries import Library, library_of
from atomsmith.arrays._view import CPU, View

_MOST_THREADS = 2**31 - 1


def first_view(array: Any, name: str) -> tuple[Library, View]:
    """The array that decides the call's library and device."""
    library = _library(array, name)
    return library, library.view(array, name)


def index_view(index: Any) -> tuple[Library, View]:
    library, view = first_view(index, "index")
    return library, _integers(view)


def keys_view(library: Library, out: View, index: Any) -> View:
    if not out.shape:
        raise ValueError(f"`{out.name}` must have at least one dimension")
    return _integers(_view_beside(out, library, index, "index"))


def values_view(library: Library, out: View, keys: View, values: Any) -> View:
    expected = keys.shape + out.shape[1:]
    if isinstance(values, numbers.Number | numpy.bool_):
        values = library.repeated(_number_for(out, values), expected, out.array)
    view = _view_beside(out, library, values, "values")
    if view.dtype != out.dtype and out.dtype not in WIDER.get(view.dtype, ()):
        raise TypeError(f"`values` holds {view.dtype}, and `out` holds {out.dtype}")
    if view.shape != expected:
        raise ValueError(
            f"`values` has the shape {view.shape}, and needs {expected}: "
            "that of `index`, followed by that of a row of `out`"
        )
    return view


def counts_view(counts: Any) -> tuple[Library, View]:
    library, view = first_view(counts, "counts")
    if len(_integers(view).shape) != 1:
        raise ValueError(f"`counts` must have one dimension, and has the shape {view.shape}")
    return library, view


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


def skipped(skip: int | None, index: View) -> int | None:
    """As the word that C++ takes. None if no such index can occur."""
    if skip is None:
        return None
    limits, number = numpy.iinfo(index.dtype), operator.index(skip)
    return (number + 2**63) % 2**64 - 2**63 if limits.min <= number <= limits.max else None


def _number_for(out: View, value: Any) -> Any:
    """It may be rounded, but not truncated or wrapped."""
    number = value.item() if isinstance(value, numpy.generic) else value
    if out.dtype in INTEGERS:
        fits = isinstance(number, int) and numpy.iinfo(out.dtype).min <= number <= numpy.iinfo(out.dtype).max
    elif out.dtype == "bool":
        fits = isinstance(number, bool)
    else:
        fits = isinstance(number, int | float | complex if out.dtype.startswith("complex") else int | float)
    if not fits:
        raise TypeError(f"`values` is {value!r}, which {out.dtype} cannot hold")
    return number


def _library(array: Any, name: str) -> Library:
    library = library_of(array.__class__)
    if library is None:
        raise TypeError(f"`{name}` must be a NumPy, CuPy or PyTorch array, not {type(array).__name__}")
    return library


def _view_beside(first: View, library: Library, array: Any, name: str) -> View:
    its_library = _library(array, name)
    view = on_device_of(first, its_library.view(array, name))
    if its_library is not library:  # Each has a current stream of its own.
        raise TypeError(f"`{name}` is {its_library.NAME}'s, and `{first.name}` is {library.NAME}'s")
    return view


def on_device_of(first: View, view: View) -> View:
    if view.device != first.device:
        raise ValueError(f"`{view.name}` is on {_place(view)}, and `{first.name}` is on {_place(first)}")
    return view


def _integers(view: View) -> View:
    if view.dtype not in INTEGERS:
        raise TypeError(f"`{view.name}` must hold integers, not {view.dtype}")
    return view


def _place(view: View) -> str:
    return "the CPU" if view.device == CPU else f"GPU {view.device}"
