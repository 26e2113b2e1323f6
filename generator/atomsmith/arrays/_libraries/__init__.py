"""All that knows an array library, in one module each. A module is imported when its first array is seen."""

import functools
import importlib
from collections.abc import Hashable
from contextlib import AbstractContextManager
from typing import Any, Protocol, cast

from atomsmith.arrays._view import View

_MODULES = {"numpy.ndarray": "numpy", "cupy.ndarray": "cupy", "torch.Tensor": "torch"}


class Library(Hashable, Protocol):
    NAME: str

    def view(self, array: Any, name: str) -> View:
        """Raises if the array's memory does not simply hold its values."""

    def check_writable(self, view: View) -> None: ...

    def note_written(self, array: Any) -> None: ...

    def plain_copy(self, array: Any) -> Any:
        """A copy that is aligned and in C order."""

    def empty_integers(self, like: Any) -> Any:
        """Of 64 bits, in C order, with the shape and the device of another array."""

    def repeated(self, number: Any, shape: tuple[int, ...], like: Any) -> Any:
        """One element, with the dtype and the device of another array, that is broadcast to the shape."""

    def to_numpy(self, array: Any) -> Any: ...

    def threads(self) -> int:
        """How many of the CPU's threads a call may use; 0 for all."""


class GpuLibrary(Library, Protocol):
    OutOfMemoryError: type[Exception]

    def current_device(self) -> int: ...

    def using(self, device: int) -> AbstractContextManager[Any]: ...

    def compute_capability(self, device: int) -> str:
        """Such as `90`."""

    def current_stream(self, device: int) -> int: ...

    def allocate(self, size: int, device: int) -> tuple[object, int]:
        """An owner and an address. Work that is already in the current stream may outlast the owner."""


@functools.lru_cache(maxsize=64)
def library_of(array_type: type) -> Library | None:
    for base in array_type.__mro__:
        if module := _MODULES.get(f"{base.__module__}.{base.__name__}"):
            return cast(Library, importlib.import_module(f"{__name__}.{module}"))
    return None
