"""Checks the values of an example against its type."""

import math
import struct
from decimal import Decimal

from atomsmith.errors import listing
from atomsmith.model import Example, Field, Number, Type, Value
from atomsmith.spec import schema
from atomsmith.spec.scalars import parse_number
from atomsmith.spec.tree import Place
from atomsmith.spec.types import TypeTable


def resolve_example(entry: schema.Example, table: TypeTable, at: Place) -> Example | None:
    type_ = table.types[entry.type]
    if type_.kind in ("vector", "complex", "indexed", "pointer"):
        (at / "type").report(f"an example needs a scalar type, and `{type_.name}` is of kind `{type_.kind}`")
        return None
    read = _struct if type_.kind == "struct" else _number
    old, operand, new = (read(type_, table, at / key) for key in ("old", "operand", "new"))
    if old is None or operand is None or new is None:
        return None
    return Example(type_.name, old, operand, new, at.source())


def _struct(type_: Type, table: TypeTable, at: Place) -> Value | None:
    members = [field.name for field in type_.fields]
    if not isinstance(at.node.value, dict):
        at.report(f"`{type_.name}` is a struct, so this is a mapping with {listing(members)}")
        return None
    strange = [key for key in at.node.entries if not (at / key).refers("field", key, members, key=True)]
    if missing := [member for member in members if member not in at.node.entries]:
        if not strange:
            at.report(f"this also needs {listing(missing)}")
        return None
    values = {field.name: _elements(field, table, at / field.name) for field in type_.fields}
    return values if all(values.values()) else None


def _elements(field: Field, table: TypeTable, at: Place) -> tuple[Number, ...]:
    """Empty after a mistake."""
    written = at.node.value
    if field.length and (len(written) if isinstance(written, list) else 1) != field.length:
        at.report(f"`{field.name}` is an array, so this is a list of {field.length} numbers")
        return ()
    places = [at / index for index in range(field.length)] if field.length else [at]
    numbers = [_number(table.types[field.type], table, place) for place in places]
    return () if None in numbers else tuple(number for number in numbers if number is not None)


def _number(type_: Type, table: TypeTable, at: Place) -> Number | None:
    seen_as = table.types[type_.computed_as or type_.stored_as or type_.name]
    largest = Decimal(1) if type_.is_bool else table.entries[type_.name].largest
    convert = _to_float if seen_as.kind == "floating" else _to_integer
    try:
        number = parse_number(at.node.plain())
    except ValueError as error:
        at.report(str(error))
        return None
    try:
        return convert(number, seen_as, largest)
    except ValueError as error:
        at.report(f"`{at.node.value}` is out of range for `{type_.name}`, which {error}")
        return None


def _to_integer(number: Decimal, type_: Type, largest: Decimal | None) -> Number:
    low = -(2 ** (type_.bits - 1)) if type_.kind == "signed" else 0
    high = low + 2**type_.bits - 1
    if largest is not None and largest.is_finite():
        high = int(min(largest, high))
    if not number.is_finite() or not low <= number <= high or number != int(number):
        raise ValueError(f"holds whole numbers from {low} to {high}")
    return int(number)


def _to_float(number: Decimal, type_: Type, largest: Decimal | None) -> Number:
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
