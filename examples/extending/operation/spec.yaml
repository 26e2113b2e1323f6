version: 2
extends: default
namespace: mylib
operations:
  add_mod:
    doc: Adds modulo a prime.
    types: [u32, u64]
    result: (old % 1000003 + operand % 1000003) % 1000003
    algebra: [associative, commutative]
    examples:
      - {type: u32, old: 1000000, operand: 5, new: 2}
  hypot:
    doc: Adds two lengths at a right angle.
    types: [f32, f64]
    includes: [cmath]
    result: std::hypot(old, operand)
    algebra: [associative, commutative]
    tolerance: {f32: 1e-6, f64: 1e-14}
    examples:
      - {type: f64, old: 3e200, operand: 4e200, new: 5e200}
