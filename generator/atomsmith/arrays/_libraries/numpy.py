"""NumPy's arrays."""

import functools
from typing import Any

import numpy

from atomsmith.arrays._view import CPU, View

NAME = "NumPy"


def view(array: Any, name: str) -> View:
    if type(array) is not numpy.ndarray and isinstance(array, numpy.ma.MaskedArray):
        raise TypeError(f"`{name}` is a masked array, whose mask would be ignored")
    dtype = array.dtype
    if not dtype.isnative:
        raise TypeError(f"`{name}` is not in this machine's byte order: its dtype is {dtype}")
    if dtype.hasobject:
        raise TypeError(f"`{name}` holds Python objects: its dtype is {dtype}")
    strides = None if array.flags.c_contiguous else array.strides
    return View(array, name, CPU, dtype_name(dtype), dtype.itemsize, array.ctypes.data, array.shape, strides)


@functools.lru_cache(maxsize=64)
def dtype_name(dtype: Any) -> str:
    """Cached, since NumPy takes longer to spell one than a small call takes in all."""
    return str(dtype)


def check_writable(view: View) -> None:
    if not view.array.flags.writeable:
        raise ValueError(f"`{view.name}` is read-only")


def note_written(array: Any) -> None:
    """NumPy keeps no record."""


def plain_copy(array: Any) -> Any:
    return array.copy(order="C")


def empty_integers(like: Any) -> Any:
    return numpy.empty(like.shape, numpy.int64)


def repeated(number: Any, shape: tuple[int, ...], like: Any) -> Any:
    return numpy.broadcast_to(numpy.array(number, like.dtype), shape)


def to_numpy(array: Any) -> Any:
    return numpy.asarray(array)


def threads() -> int:
    return 0
