"""Helpers, identities and laws have their plain meaning on every kind of type."""

import pytest

from atomsmith.spec import load_spec

FORMULAS = """
    operations:
      nan: {types: &all [integer, floating, complex], result: "is_nan(operand) ? T(1) : T(0)"}
      less: {types: [integer, floating, complex, indexed], result: "below(operand, old) ? operand : old"}
      top: {types: [integer, floating, complex, indexed], result: infinity<T>()}
      bottom: {types: [integer, floating], result: -infinity<T>()}
      least: {types: [integer, floating, complex, indexed], result: lowest<T>()}
      blank: {types: [floating, complex, indexed], result: "is_nan(old) ? operand : not_a_number<T>()"}
      mean: {types: *all, result: "sum(product(old, operand), 1)"}
      half: {types: [floating, complex], result: "old == operand ? T(0.5) * old : 2 * operand"}
      five: {types: integer, result: from_bits<T>(5)}
      xnor: {types: [bool, u8], result: ~(old ^ operand)}
      tally: {types: bool, result: old + operand}
      either: {result: {f32: old, f32x2: operand, vector: old + operand}}
      fmaximum: {types: [floating, integer]}
      fminimum_num: {types: [floating, integer]}
    types:
      bool: {operations: [and, or, xor, min, max, add, nand]}
"""
PROGRAM = """
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/complex.hpp>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <limits>
namespace as = atomsmith;
using namespace as::op;
using i128 = __int128;
using u8 = unsigned char;
using c32 = std::complex<float>;
using pair = as::value_index<float, int>;
struct alignas(8) two { float x, y; };
struct alignas(16) four { float x, y, z, w; };

template <class Op, class T> T after(T old, T operand) {
  alignas(sizeof(T)) T cell = old;
  as::store_op<Op>(&cell, operand);
  return cell;
}
template <class Op> int byte_after(bool old, bool operand) {
  as::store_op<Op>(&old, operand);
  u8 byte;
  std::memcpy(&byte, &old, 1);
  return byte;
}
template <class Op, class T> T combined(T old, T operand) {
  using combiner = as::block_combiner<Op, T, 4>;
  typename combiner::storage table;
  combiner all(table, &old, 1);
  all.update(0, operand);
  all.flush();
  return old;
}
#define CHECK(...) if (!(__VA_ARGS__)) std::puts(#__VA_ARGS__);
int main() {
"""
CHECKS = """
    after<as::op::nan>(7, -5) == 0
    after<as::op::nan, u8>(7, 255) == 0
    after<as::op::nan, i128>(7, -1) == 0
    after<as::op::nan>(c32(7), c32(0, NAN)) == c32(1)
    after<less>(-1, -5) == -5
    after<less>(1U, 0x80000000U) == 1
    after<less, i128>(1, -5) == -5
    after<less>(c32(1, 2), c32(1, 1)) == c32(1, 1)
    after<less>(pair(1, 2), pair(-1, 3)) == pair(-1, 3)
    after<top>(0, 0) == std::numeric_limits<int>::max()
    after<top, u8>(0, 0) == 255
    after<top>(c32(), c32()).real() == INFINITY
    after<top>(pair(0, 0), pair(0, 0)).value() == INFINITY
    after<bottom>(1, 0) == std::numeric_limits<int>::min()
    after<bottom>(5U, 0U) == 0
    after<bottom>(0.0, 0.0) == -INFINITY
    after<least, i128>(0, 0) < -(i128(1) << 126)
    after<least>(c32(), c32()).imag() == std::numeric_limits<float>::lowest()
    std::isnan(after<blank>(c32(), c32()).real())
    after<blank>(after<blank>(pair(0, 0), pair(0, 0)), pair(2, 3)) == pair(2, 3)
    after<mean, u8>(16, 17) == 17
    after<mean, short>(-3, 4) == -11
    after<mean>(1 << 30, 4) == 1
    after<mean, i128>(i128(1) << 70, 2) == (i128(1) << 71) + 1
    after<mean>(c32(0, 1), c32(0, 3)) == c32(-2)
    after<as::op::half>(c32(2, 4), c32(2, 4)) == c32(1, 2)
    after<as::op::half>(c32(2, 4), c32(1, 3)) == c32(2, 6)
    after<five, i128>(0, 0) == 5
    after<five, u8>(0, 0) == 5
    byte_after<xnor>(true, true) == 1
    byte_after<xnor>(true, false) == 0
    after<xnor, u8>(1, 0) == 254
    byte_after<tally>(true, true) == 1
    byte_after<add>(true, true) == 1
    byte_after<nand>(true, true) == 0
    after<either>(1.0F, 2.0F) == 1
    after<either>(two{1, 1}, two{2, 2}).y == 2
    after<either>(four{1, 1, 1, 1}, four{2, 2, 2, 2}).w == 3
    combined<as::op::fmaximum>(0U, 1U) == 1
    combined<as::op::fmaximum>(-2147483647 - 1, -2147483647) == -2147483647
    combined<as::op::fminimum_num>(9, 5) == 5
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_each_helper_on_each_kind_of_type(atomsmith, write_spec, tool, run, tmp_path, compiler):
    result = atomsmith("generate", write_spec(FORMULAS))
    assert result.exit_code == 0, result.output
    checks = "".join(f"  CHECK({line.strip()})\n" for line in CHECKS.strip().splitlines())
    (tmp_path / "main.cpp").write_text(f"{PROGRAM}{checks}}}\n")
    run(tool(compiler), "-std=c++17", "-Wall", "-Wextra", "-Werror", "-Igenerated/include", "main.cpp")
    assert run("./a.out") == ""


ENCODINGS = """
    types:
      level: {cpp: level, stored_as: i8, computed_as: f32, decode: bits / 127.0f, encode: clamp(value)}
      levels: {kind: vector, element: level, lanes: 4}
      half: {cpp: my_half, stored_as: u16, computed_as: f32,
             decode: half_to_float(bits), encode: float_to_half(value)}
"""


@pytest.mark.parametrize("name", ["level", "levels"])
def test_an_encoding_inherits_only_what_any_encoding_keeps(load, name):
    spec = load(ENCODINGS)
    rules = {
        each: operation.rules[name] for each, operation in spec.operations.items() if name in operation.rules
    }
    assert [each for each, rule in rules.items() if rule.identity] == []
    assert rules["add"].algebra == {"commutative"}
    assert rules["min"].algebra == {"associative", "commutative", "idempotent"}
    assert name not in spec.rewrites["add_negated"].types


def test_an_ieee_half_under_another_name_inherits_everything(load):
    spec = load(ENCODINGS)
    assert all(each.rules.get("half") == each.rules.get("f16") for each in spec.operations.values())


def test_an_encoding_has_what_is_stated_for_it(write_spec):
    write_spec(ENCODINGS, name="base.yaml")
    stated = "operations: {add: {algebra: {level: [associative, commutative]}, identity: {level: 0}}}"
    rules = load_spec(write_spec(stated, extends="base.yaml")).operations["add"].rules
    for name in ("level", "levels"):
        assert (rules[name].algebra, rules[name].identity.text) == ({"associative", "commutative"}, "0")
