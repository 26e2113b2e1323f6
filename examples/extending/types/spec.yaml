version: 2
extends: default
namespace: mylib
types:
  q16:
    doc: Fixed point with 16 bits of fraction.
    cpp: ::my::fixed
    include: my_numbers.hpp
    stored_as: i32
    operations: [add, sub, min, max]
  e5m2:
    doc: An 8-bit float, the upper byte of a half.
    cpp: ::my::float8
    include: my_numbers.hpp
    stored_as: u8
    computed_as: f32
    decode: ::my::to_float(bits)
    encode: ::my::to_float8(value)
    largest: 57344
operations:
  mul:
    result: {q16: 1LL * old * operand >> 16}
    algebra: {q16: [commutative]}
