"""A name in a spec means what its author meant, whatever names the headers use themselves."""

import json
import re
from pathlib import Path

import pytest

from atomsmith.resources import INCLUDE, TEMPLATES
from atomsmith.spec.cpp_names import KEYWORDS
from atomsmith.spec.types import GROUPS

MACROS = {"linux", "unix", "errno", "assert", "defined", "stdin", "stdout", "stderr"}


def words_of(*paths):
    code = (re.sub(r"//.*|^#.*|\{#.*?#\}", "", path.read_text(), flags=re.MULTILINE) for path in paths)
    words = {word for text in code for word in re.findall(r"\b[A-Za-z](?:_?[A-Za-z0-9])*\b", text)}
    usable = (word for word in words - KEYWORDS - MACROS if not word.lower().startswith("atomsmith"))
    return sorted(word for word in usable if len(word) <= 64)


@pytest.fixture
def build(generate, compile_cpp, write_spec, run, tmp_path, copy_cpp):
    """Generates a spec that includes `mine.hpp`, and builds a program that prints some values."""

    def generate_and_build(spec, header, *values, before="", succeeds=True, compiler="g++", version=2):
        generate(spec if isinstance(spec, Path) else write_spec(spec, version=version))
        (tmp_path / "mine.hpp").write_text(f"#pragma once\n{header}\n")
        copy_cpp("after.hpp", "after.hpp")
        lines = [
            before,
            "#include <atomsmith/block_combiner.hpp>",
            "#include <atomsmith/half.hpp>" if "header: half" in str(spec) else "",
            '#include "after.hpp"',
            "int main() {",
            *(f'  __builtin_printf("%g ", static_cast<double>({value}));' for value in values),
            "}",
        ]
        log = compile_cpp(compiler, "\n".join(lines), succeeds=succeeds)
        return [float(word) for word in run("./a.out").split()] if succeeds else log

    return generate_and_build


@pytest.mark.parametrize(("compiler", "version"), [("g++", 1), ("g++", 2), ("clang++-22", 2)])
def test_every_word_of_the_headers_can_name_a_function(build, compiler, version):
    # These are the formula's own variables, and what the standard library or C++ itself declares.
    taken = {"old", "operand", "T", "U", "std", "main", "size_t", "ptrdiff_t", "memcpy"}
    taken |= {"time_t", "CLOCK_MONOTONIC"}
    if version == 1:
        taken |= {f"bits{n}" for n in (8, 16, 32, 64, 128)} | {"int128", "uint128"}
    names = [word for word in words_of(*INCLUDE.rglob("*.hpp")) if word not in taken]
    names = [name for name in names if not re.fullmatch(r"u?int\w+_t|after|ops", name)]
    header = "".join(f"inline unsigned {name}(unsigned a, unsigned) {{ return a; }}\n" for name in names)
    formula = " + ".join(f"{name}(old, operand)" for name in names)
    spec = f"operations: {{every: {{types: u32, includes: mine.hpp, result: {json.dumps(formula)}}}}}"
    header = f"#pragma GCC system_header\n{header}"
    assert len(names) > 500
    assert build(spec, header, "after<ops::every>(1U, 5U)", compiler=compiler, version=version) == [
        len(names)
    ]


def test_every_word_around_a_type_can_name_one(build, bundled):
    sources = [INCLUDE / "atomsmith/detail/plan/types.hpp", TEMPLATES / "common/detail/plan/types.hpp.j2"]
    names = [word for word in words_of(*sources) if word not in (*bundled.types, *GROUPS, "otherwise")]
    for start in range(0, len(names), 90):
        batch = names[start : start + 90]
        types = {
            name: {"cpp": f"::cell<{index}>", "include": "mine.hpp", "stored_as": "u8", "computed_as": "i32"}
            | {"decode": "twice(bits)", "encode": "value / 2"}
            for index, name in enumerate(batch)
        }
        types["two_of_them"] = {"kind": "vector", "element": batch[0], "lanes": 2}
        header = "template <int> struct cell { unsigned char n; };\ninline int twice(int n) { return 2 * n; }"
        values = [f"after<ops::mul>(cell<{n}>{{2}}, cell<{n}>{{3}}).n" for n in range(len(batch))]
        assert build(f"types: {json.dumps(types)}", header, *values) == [12] * len(batch)


@pytest.mark.parametrize("version", [1, 2])
def test_names_in_every_kind_of_entry(build, version):
    spec = """
        types:
          id: {cpp: field, include: mine.hpp, stored_as: u8, computed_as: f32, header: half,
               decode: decode(bits) * lanes, encode: encode(value / lanes)}
          near: {cpp: "op::array<1>", include: mine.hpp, stored_as: u8, computed_as: i32,
                 decode: half_to_float(bits), encode: "types::f32(value) - 100"}
        operations:
          join:
            types: [u32, f32]
            includes: mine.hpp
            result: "result(sum(old, operand), width(old)) + kind::is + order(1) + inside()"
          most:
            types: [i32]
            result: "below(old, operand) ? operand : old"
            algebra: [associative, commutative]
            identity: identity() + lowest<T>()
          bump: {types: [u32], result: old + operand + 1}
        rewrites:
          rewrite:
            {algorithm: substitute, operations: bump, types: u32, using: add, operand: update(operand)}
    """
    expected = {
        "after<ops::mul>(field{3}, field{5}).n": 30,
        "after<ops::add>(op::array<1>{1}, op::array<1>{2}).n": 103,
        "after<ops::join>(2U, 3U)": 11123,
        "after<ops::join>(2.0F, 3.0F)": 11123,
        "after<ops::add>(2.0F, 3.0F)": 5,
        "after<ops::bump>(2U, 3U)": 6,
        "int(atomsmith::detail::identity_of<ops::most, atomsmith::detail::types::i32>())": -7,
    }
    header = (Path(__file__).parents[1] / "cpp/every_kind_of_name.hpp").read_text()
    assert build(spec, header, *expected, version=version) == list(expected.values())


@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_what_the_first_release_let_a_formula_name_stays_in_reach(build, compiler):
    spec = """
        types:
          upper: {cpp: "::cell<0>", include: mine.hpp, stored_as: u8, computed_as: f32,
                  decode: half_to_float(bits16(bits << 8)),
                  encode: "decode(storage(float_to_half(value) >> 8)) < value
                           ? 0xFF : float_to_half(value) >> 8"}
          same: {cpp: "::cell<1>", include: mine.hpp, stored_as: u8, computed_as: f32,
                 decode: "upper::decode(raw)", encode: "types::upper::encode(value)"}
        operations:
          a: {types: f32, result: "from_bits<T>(to_bits(opaque(old)) ^ format<T>::sign) + sum<T>(operand, 1)"}
          b: {types: i32, result: "is_signed<T> ? wrapping_t<T>(old) + size_t(width<bits16>) : 0"}
          c: {types: [u32, u64], result: "Type == type_id::u32 ? old : operand"}
          d: {types: f32, result: "detail::sum(old, operand) + TWICE(old)"}
          e: {types: u32, result: "[&] { const T order = old; return order + operand; }()"}
    """
    header = "template <int> struct cell { unsigned char n; };\n#define TWICE(x) sum(x, x)"
    expected = {
        "after<ops::add>(cell<0>{0x3C}, cell<0>{0x3C}).n": 0x40,
        "after<ops::add>(cell<0>{0x3C}, cell<0>{0x20}).n": 0xFF,
        "after<ops::add>(cell<1>{0x3C}, cell<1>{0x3C}).n": 0x40,
        "after<ops::a>(2.0F, 5.0F)": 4,
        "after<ops::b>(2, 0)": 18,
        "after<ops::c>(2U, 3U) * 10 + after<ops::c>(2ULL, 3ULL)": 23,
        "after<ops::d>(2.0F, 3.0F)": 9,
        "after<ops::e>(2U, 3U)": 5,
    }
    assert build(spec, header, *expected, compiler=compiler, version=1) == list(expected.values())


@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_unrelated_names_of_the_program_leave_the_helpers_alone(build, compiler):
    spec = 'operations: {f: {types: i32, result: "sum(product(old, width<T>), highest<T>() == operand)"}}'
    before = "int sum, width, highest; int product(const char*);"
    assert build(spec, "", "after<ops::f>(2, 2147483647)", before=before, compiler=compiler) == [65]


def test_a_copy_of_the_bundled_spec_keeps_its_helpers(build):
    copy = Path(__file__).parents[1] / "fixtures/first_release.yaml"
    before = "inline float sum(float, float) { return 0; }"
    assert build(copy, "", "after<ops::add>(2.0F, 3.0F)", before=before) == [5]


def test_a_type_that_could_be_either_is_an_error_at_its_entry(build):
    spec = "operations: {f: {types: u32, includes: mine.hpp, result: bits32(old)}}"
    log = build(spec, "using bits32 = unsigned char;", "after<ops::f>(2U, 3U)", succeeds=False, version=1)
    assert re.search(r"spec: operations\.f\.result:.*bits32.*ambiguous", log)
