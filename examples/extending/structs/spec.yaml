version: 2
extends: default
namespace: mylib
types:
  box:
    kind: struct
    cpp: ::my::box
    include: my_structs.hpp
    fields: {low: "f32[3]", high: "f32[3]"}
  moments:
    kind: struct
    cpp: ::my::moments
    include: my_structs.hpp
    fields: {count: f32, mean: f32, m2: f32}
operations:
  enclose:
    doc: Grows a box until it holds the other one.
    by_field:
      box: {low: min, high: max}
  merge:
    doc: Pools two samples, by Welford's method.
    result: {moments: "::my::merge(old, operand)"}
    algebra: [associative, commutative]
    identity: T{0, 0, 0}
    tolerance: 1e-5
    examples:
      - type: moments
        old: {count: 2, mean: 1.5, m2: 0.5}
        operand: {count: 1, mean: 6, m2: 0}
        new: {count: 3, mean: 3, m2: 14}
