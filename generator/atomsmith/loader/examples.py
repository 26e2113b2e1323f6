"""Checks the values of an example against its type."""

import math
import struct
from decimal import Decimal

from atomsmith.loader import schema
from atomsmith.loader.tree import Place
from atomsmith.loader.types import TypeTable
from atomsmith.model import Example, Type


def resolve_example(entry: schema.Example, table: TypeTable, at: Place) -> Example | None:
    type_ = table.types[entry.type]
    if type_.kind in ("vector", "complex", "indexed", "pointer"):
        (at / "type").report(f"an example needs a scalar type, and `{type_.name}` is of kind `{type_.kind}`")
        return None
    seen_as = table.types[type_.computed_as or type_.stored_as or type_.name]
    is_bool = any(spelling.name == "bool" for spelling in type_.spellings)
    largest = Decimal(1) if is_bool else table.entries[type_.name].largest
    convert = _to_float if seen_as.kind == "floating" else _to_integer

    values = []
    for key in ("old", "operand", "new"):
        try:
            values.append(convert(getattr(entry, key), seen_as, largest))
        except ValueError as error:
            (at / key).report(f"`{(at / key).node.value}` is out of range for `{type_.name}`, which {error}")
    return Example(type_.name, values[0], values[1], values[2], at.source()) if len(values) == 3 else None


def _to_integer(number: Decimal, type_: Type, largest: Decimal | None) -> int | float:
    low = -(2 ** (type_.bits - 1)) if type_.kind == "signed" else 0
    high = low + 2**type_.bits - 1
    if largest is not None and largest.is_finite():
        high = int(min(largest, high))
    if not number.is_finite() or not low <= number <= high or number != int(number):
        raise ValueError(f"holds whole numbers from {low} to {high}")
    return int(number)


def _to_float(number: Decimal, type_: Type, largest: Decimal | None) -> int | float:
    value = float(number)
    if not number.is_finite():
        return value
    if largest is not None and largest.is_finite() and number.copy_abs() > largest:
        raise ValueError(f"goes up to {largest}")
    layout = "<f" if type_.bits == 32 else "<d"
    try:
        (rounded,) = struct.unpack(layout, struct.pack(layout, value))
    except OverflowError:
        rounded = math.inf
    if math.isinf(rounded):
        raise ValueError("would round it to infinity; write `.inf` if that is meant")
    if rounded == 0 and number != 0:
        raise ValueError("would round it to zero")
    return value
