# yaml-language-server: $schema=../spec.schema.json
#
# Ways to reach an instruction that the operation does not have itself.
version: 2

rewrites:
  add_negated:
    doc: adds the negated operand
    algorithm: substitute
    operations: [sub]
    types: [integer, floating, vector]
    using: [add]
    operand: {integer: U(0) - U(operand), floating: -operand}
  whole_word:
    doc: updates the aligned word, with the identity in the other bytes
    algorithm: word
    operations: [and, or, xor]
    types: [i8, u8, i16, u16]
  # A NaN operand becomes the NaN that its integer instruction can never prefer.
  integer_min:
    doc: compares the bits as integers, and loops only if the cell holds a negative NaN
    algorithm: sign_split
    operations: [min, fminimum_num]
    types: [f32, f64]
    using: [min, max]
    operand: "is_nan(operand) ? from_bits<T>(~U(0) >> 1) : operand"
  integer_max:
    doc: compares the bits as integers, and loops only if the cell holds a positive NaN
    algorithm: sign_split
    operations: [max, fmaximum_num]
    types: [f32, f64]
    using: [max, min]
    operand: "is_nan(operand) ? from_bits<T>(~U(0)) : operand"
  by_component:
    doc: updates each component by itself
    algorithm: components
    operations: [add, sub, min, max]
    types: [f32x2, f32x4, f64x2, c32, c64]
