"""The spec's type for each dtype, and the C++ type for each of the spec's."""

from atomsmith.arrays._headers import Headers
from atomsmith.errors import unknown

INTEGERS = {f"{sign}int{bits}": f"{sign or 'i'}{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}

TYPES = INTEGERS | {
    "bool": "bool",
    "bfloat16": "bf16",
    "float16": "f16",
    "float32": "f32",
    "float64": "f64",
    "complex64": "c32",
    "complex128": "c64",
}
WIDER = {
    "bfloat16": ("float32", "float64"),
    "float16": ("float32", "float64"),
    "int16": ("int32", "int64"),
    "uint16": ("int32", "int64", "uint32", "uint64"),
}
"""The outputs that take 16-bit values."""
_FUNDAMENTAL = {"f32": "float", "f64": "double"} | {
    name: f"::std::{dtype}_t" for dtype, name in INTEGERS.items()
}


def spec_type(headers: Headers, dtype: str, itemsize: int, chosen: str | None) -> str:
    if chosen is None:
        if TYPES.get(dtype) not in headers.types:
            raise TypeError(f"the spec has no type for the dtype {dtype}; name one with `cell_type`")
        return TYPES[dtype]
    if chosen not in headers.types:
        raise ValueError(unknown("type", chosen, headers.types))
    if headers.types[chosen].computed_in == "indexed":
        raise TypeError(f"`{chosen}` is a pair of a value and an index; for arrays, use `scatter_arg`")
    size = headers.types[chosen].bits // 8
    if size != itemsize:
        raise TypeError(f"`{chosen}` has {size} bytes, and the dtype {dtype} has {itemsize}")
    return chosen


def cpp_type(headers: Headers, name: str) -> str:
    if name in _FUNDAMENTAL:
        return _FUNDAMENTAL[name]
    entry = headers.types[name]
    # The vendors' 16-bit floats are slow to compile, and a machine with no GPU lacks them.
    return entry.cpp or f"as::detail::raw<as::detail::types::{entry.identifier}>"
