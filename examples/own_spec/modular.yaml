version: 2
extends: default
operations:
  add_mod:
    doc: Adds modulo a prime.
    types: [u32, u64]
    result: (old % 13 + operand % 13) % 13
    algebra: [associative, commutative]
