# The bundled spec has no struct, so the scenario `structs` and the benchmark `group_by` use this one. meson.build
# and ./regenerate write its header to generated/with_structs.
version: 2
extends: default
namespace: records
keep:
  operations: [enclose, tally, merge, add, or, min, max, log_add_exp]
  types: [box, interval, group, moments, peak, f32, f64]
types:
  box: {kind: struct, cpp: "::shapes::Box", fields: {low: "f32[3]", high: "f32[3]"}}
  interval: {kind: struct, cpp: "::shapes::Interval", fields: {low: i32, high: i32}}
  group: {kind: struct, cpp: "::shapes::Group", fields: {sum: f64, min: f64, count: u32}}
  moments: {kind: struct, cpp: "::shapes::Moments", fields: {count: f32, mean: f32, m2: f32}}
  peak: {kind: struct, cpp: "::shapes::Peak", fields: {height: i32, count: u32}}
operations:
  enclose:
    by_field:
      box: {low: min, high: max}
      interval: {low: min, high: max}
  tally:
    by_field:
      group: {sum: add, min: min, count: add}
  merge:
    types: [moments, peak]
    result: ::shapes::merge(old, operand)
    algebra: [associative, commutative]
    identity: {moments: "T{0, 0, 0}"}
