version: 1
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
  log_add_exp:
    doc: Adds two probabilities that are kept as logarithms.
    types: [f32, f64]
    includes: [cmath]
    result: >-
      old == operand ? old + T(0.6931471805599453)
      : (old < operand ? operand : old) + std::log1p(std::exp(-std::fabs(old - operand)))
    algebra: [commutative]
    examples:
      - {type: f64, old: -.inf, operand: -2, new: -2}
