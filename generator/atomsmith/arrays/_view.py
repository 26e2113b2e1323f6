"""Where the elements of an array lie, in the same terms for every library."""

import functools
import math
from types import SimpleNamespace
from typing import Any

import numpy

CPU = -1
"""In place of the number of a GPU."""


class View:
    def __init__(
        self,
        array: Any,
        name: str,
        device: int,
        dtype: str,
        itemsize: int,
        address: int,
        shape: tuple[int, ...],
        strides: tuple[int, ...] | None,
    ) -> None:
        """`name` is the argument's, and `dtype` as NumPy spells it. Strides are in bytes; None is C order."""
        self.array = array
        self.name = name
        self.device = device
        self.dtype = dtype
        self.itemsize = itemsize
        self.address = self.start = address
        self.shape = shape
        self.strides = strides
        self.is_plain = strides is None and address % _alignment(itemsize) == 0
        """Whether a C++ pointer can walk it."""
        if strides is None:
            self.end = address + math.prod(shape) * itemsize
        else:
            self.end = address + itemsize
            for extent, stride in zip(shape, strides, strict=True):
                if stride < 0:
                    self.start += stride * (extent - 1)
                else:
                    self.end += stride * (extent - 1)

    def is_aligned(self) -> bool:
        return math.gcd(self.address, *[stride for _, stride in self.axes()]) % _alignment(self.itemsize) == 0

    def axes(self) -> list[tuple[int, int]]:
        """The fewest extents and strides that give the same elements in the same order, and at least one."""
        if self.strides is None:
            return [(math.prod(self.shape), self.itemsize)]
        axes: list[tuple[int, int]] = []
        for extent, stride in zip(self.shape, self.strides, strict=True):
            if extent == 1:
                continue
            if axes and axes[-1][1] == extent * stride:
                extent *= axes.pop()[0]
            axes.append((extent, stride))
        return axes or [(1, self.itemsize)]

    def repeats_elements(self) -> bool:
        """True of a broadcast array or a sliding window, and never of a slice or a transpose."""
        reach = self.itemsize
        for stride, extent in sorted((abs(stride), extent) for extent, stride in self.axes()):
            if stride < reach:
                return True
            reach += stride * (extent - 1)
        return False

    def overlaps(self, other: "View") -> bool:
        if self.start >= other.end or other.start >= self.end:
            return False
        # Two columns of one table have much the same bounds, and no element in common.
        return numpy.shares_memory(self._outline(), other._outline())

    def _outline(self) -> Any:
        """A NumPy array at the same addresses. They may be a GPU's, so it must never be read."""
        layout = {"shape": self.shape, "strides": self.strides, "typestr": f"|V{self.itemsize}"}
        return numpy.asarray(
            SimpleNamespace(__array_interface__={"version": 3, "data": (self.address, True), **layout})
        )


@functools.cache
def _alignment(itemsize: int) -> int:
    """An atomic instruction needs more than C++ does: a complex number must be aligned as a whole."""
    return math.gcd(itemsize, 16)
