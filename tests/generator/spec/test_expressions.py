"""Helpers, identities and laws have their plain meaning on every kind of type."""

import pytest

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
      xnor: {types: [bool, u8], result: XNOR}
      tally: {types: bool, result: old + operand}
      either: {result: {f32: old, f32x2: operand, vector: old + operand}}
      fmaximum: {types: [floating, integer]}
      fminimum_num: {types: [floating, integer]}
    types:
      bool: {operations: [and, or, xor, min, max, add, nand]}
"""
XNOR = "{bool: old == operand, u8: ~(old ^ operand)}"


@pytest.mark.parametrize(
    ("compiler", "version", "xnor"),
    [("g++", 1, "~(old ^ operand)"), ("g++", 2, XNOR), ("clang++-22", 2, XNOR)],
)
def test_each_helper_on_each_kind_of_type(generate, compile_cpp, write_spec, run, compiler, version, xnor):
    generate(write_spec(FORMULAS.replace("XNOR", xnor), version=version))
    compile_cpp(compiler, "helpers.cpp")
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


def test_an_encoding_has_what_is_stated_for_it(load, write_spec):
    write_spec(ENCODINGS, name="base.yaml")
    stated = "operations: {add: {algebra: {level: [associative, commutative]}, identity: {level: 0}}}"
    rules = load(stated, extends="base.yaml").operations["add"].rules
    for name in ("level", "levels"):
        assert (rules[name].algebra, rules[name].identity.text) == ({"associative", "commutative"}, "0")
