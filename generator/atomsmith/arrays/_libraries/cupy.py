"""CuPy's arrays."""

import functools
from contextlib import AbstractContextManager
from typing import Any, cast

import cupy

from atomsmith.arrays._libraries.numpy import dtype_name
from atomsmith.arrays._view import View

NAME = "CuPy"
OutOfMemoryError = cupy.cuda.memory.OutOfMemoryError


def view(array: Any, name: str) -> View:
    if cupy.cuda.runtime.is_hip:
        raise ValueError(f"`{name}` is on an AMD GPU, and only NVIDIA's are supported from Python")
    dtype, data = array.dtype, array.data
    if not dtype.isnative:
        raise TypeError(f"`{name}` is not in this machine's byte order: its dtype is {dtype}")
    strides = None if array.flags.c_contiguous else array.strides
    return View(
        array, name, data.device_id, dtype_name(dtype), dtype.itemsize, data.ptr, array.shape, strides
    )


def check_writable(view: View) -> None:
    """CuPy has no read-only arrays."""


def note_written(array: Any) -> None:
    """CuPy keeps no record."""


def plain_copy(array: Any) -> Any:
    copy = cupy.ndarray(array.shape, array.dtype, _temporary(array.nbytes))
    copy[...] = array
    return copy


def empty_integers(like: Any) -> Any:
    with like.device:
        return cupy.ndarray(like.shape, cupy.int64, _temporary(8 * like.size))


def repeated(number: Any, shape: tuple[int, ...], like: Any) -> Any:
    with like.device:
        one = cupy.ndarray((), like.dtype, _temporary(like.itemsize))
        one.fill(number)
    return cupy.broadcast_to(one, shape)


def to_numpy(array: Any) -> Any:
    return array.get()


def current_device() -> int:
    return int(cupy.cuda.runtime.getDevice())


def using(device: int) -> AbstractContextManager[Any]:
    return cast(AbstractContextManager[Any], cupy.cuda.Device(device))


@functools.cache
def compute_capability(device: int) -> str:
    return str(cupy.cuda.Device(device).compute_capability)


def current_stream(device: int) -> int:
    return int(cupy.cuda.get_current_stream(device).ptr)


def allocate(size: int, device: int) -> tuple[object, int]:
    memory = _temporary(size)
    return memory, memory.ptr


def _temporary(size: int) -> Any:
    # CuPy's pool would hand the memory out again, while a graph still writes to it at every launch.
    is_for_graph = cupy.cuda.get_current_stream().is_capturing()
    return cupy.cuda.malloc_async(size) if is_for_graph else cupy.cuda.alloc(size)
