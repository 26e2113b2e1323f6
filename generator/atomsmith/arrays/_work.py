"""Holds an operation and a dtype to the spec, so that misuse is an exception and not a compiler's error."""

import functools
from dataclasses import dataclass

from atomsmith.arrays._dtypes import INTEGERS, spec_type
from atomsmith.arrays._headers import Headers, Operation, headers_of
from atomsmith.errors import listing, unknown

BINDING_FUNCTIONS = ("write_plan", "gather_rows")
"""Those that binding.hpp has, and scatter.hpp does not."""
_PYTORCH_NAMES = {"sum": "add", "prod": "mul", "amax": "fmaximum", "amin": "fminimum"}


@dataclass(frozen=True, eq=False)
class Work:
    """What to compute, whatever the arrays. Each is made once, so it is known by its identity."""

    headers: Headers
    function: str
    operation: str | None
    cell_type: str
    reproducible: bool = False
    parts: int = 1
    """How many numbers C++ makes of a cell. It sums a vector or a complex number by its components."""


@functools.cache
def reduce(
    headers: Headers, operation: str, dtype: str, itemsize: int, chosen_type: str | None, reproducible: bool
) -> Work:
    cell_type = spec_type(headers, dtype, itemsize, chosen_type)
    selects = cell_type in _unordered(headers, operation, cell_type).idempotent
    rounds = not selects and headers.types[cell_type].computed_in == "floating"
    if reproducible and rounds and operation != "add":
        raise ValueError(f"`{operation}` rounds on `{cell_type}`, and only a sum can be made reproducible")
    parts = headers.types[cell_type].lanes if operation == "add" else 1
    return Work(headers, "scatter_reduce", operation, cell_type, reproducible, parts)


@functools.cache
def mean(headers: Headers, dtype: str, itemsize: int, chosen_type: str | None, reproducible: bool) -> Work:
    cell_type = spec_type(headers, dtype, itemsize, chosen_type)
    entry = headers.types[cell_type]
    is_real = entry.computed_in == "floating" and entry.lanes == 1
    if not is_real and cell_type not in INTEGERS.values():
        raise TypeError(f"a mean needs integers or real floating-point numbers, not {chosen_type or dtype}")
    _unordered(headers, "add", cell_type)
    return Work(headers, "scatter_mean", None, cell_type, reproducible)


@functools.cache
def count(dtype: str) -> Work:
    return Work(headers_of(None), "scatter_count", None, INTEGERS[dtype])


@functools.cache
def plan() -> Work:
    return Work(headers_of(None), "write_plan", None, "i64")


@functools.cache
def gather() -> Work:
    return Work(headers_of(None), "gather_rows", None, "u8")


@functools.cache
def arg(headers: Headers, operation: str, dtype: str, itemsize: int, chosen_type: str | None) -> Work:
    cell_type = spec_type(headers, dtype, itemsize, chosen_type)
    if cell_type not in _unordered(headers, operation, cell_type).idempotent:
        raise ValueError(f"`{operation}` does not pick one of its operands, as `min` and `max` do")
    if headers.types[cell_type].lanes != 1:
        raise TypeError(f"each part of `{cell_type}` has a winner of its own; pass rows of single values")
    return Work(headers, "scatter_arg", operation, cell_type)


def _unordered(headers: Headers, name: str, cell_type: str) -> Operation:
    """Raises unless the operation's operands may arrive in any order."""
    if not isinstance(name, str):
        raise TypeError(f"`operation` must be a name, such as 'add', not {type(name).__name__}")
    if name not in headers.operations:
        if _PYTORCH_NAMES.get(name) in headers.operations:
            raise ValueError(f"unknown operation `{name}`; did you mean `{_PYTORCH_NAMES[name]}`?")
        raise ValueError(unknown("operation", name, headers.operations))
    operation = headers.operations[name]
    if cell_type not in operation.types:
        raise TypeError(f"`{name}` does not exist for `{cell_type}`, only for {listing(operation.types)}")
    if cell_type not in operation.associative or cell_type not in operation.commutative:
        raise ValueError(
            f"`{name}` on `{cell_type}` is not associative and commutative, "
            "so the result would depend on the order of the values"
        )
    return operation
