"""A spec of version 1 keeps its meaning, and one of version 2 has none of its special cases."""

import json
import shutil
from pathlib import Path

import pytest

from atomsmith.emit.cpp_tables import Tables
from atomsmith.spec import load_spec
from atomsmith.spec.migration.formulas import RETIRED

FIXTURES = Path(__file__).parents[1] / "fixtures"
FIRST_RELEASE = FIXTURES / "first_release.yaml"


@pytest.fixture
def second_release(tmp_path):
    """Its spec.yaml, beside its folder spec/."""
    shutil.unpack_archive(FIXTURES / "second_release.zip", tmp_path / "second")
    return tmp_path / "second/spec.yaml"


@pytest.fixture(params=["first", "second", "second without its folder"])
def released(request, second_release):
    if request.param == "second without its folder":
        shutil.rmtree(second_release.with_suffix(""))
    return FIRST_RELEASE if request.param == "first" else second_release


def test_the_first_releases_spec_gets_what_it_lacks_from_the_bundled_back_ends(bundled):
    spec = load_spec(FIRST_RELEASE)
    assert list(spec.backends) == ["cuda", "hip", "host"]
    for name, backend in spec.backends.items():
        assert spec.passes[name] == bundled.passes[name]
        assert backend.switches == bundled.backends[name].switches
        assert backend.errata == bundled.backends[name].errata


@pytest.mark.parametrize(
    "command",
    [
        "g++ -fsyntax-only",
        "g++ -std=c++20 -DATOMSMITH_FORCE_PORTABLE -fsyntax-only",
        "clang++-22 -x hip -nogpuinc -nogpulib --cuda-device-only --offload-arch=gfx942 -S",
        "nvcc -x cu -arch=sm_90 -ptx",
    ],
)
def test_a_released_spec_compiles(released, generate, compile_cpp, command):
    generate(released)
    compile_cpp(command, "maximum_and_or.cpp")


def test_a_released_spec_gives_right_values(released, generate, compile_cpp, run):
    generate(released)
    compile_cpp("g++ -DFIRST_RELEASE" if released == FIRST_RELEASE else "g++", "released_spec.cpp")
    assert run("./a.out") == ""


def test_the_second_releases_spec_loads_whole(second_release):
    spec = load_spec(second_release)
    rows = sum(len(backend.instructions) for backend in spec.backends.values())
    cells = sum(len(operation.rules) for operation in spec.operations.values())
    assert (len(spec.types), len(spec.operations), cells, rows) == (34, 22, 317, 156)


def test_a_copy_of_the_second_release_still_gives_way(second_release, load):
    body = "types: {half2: {kind: vector, element: f16, lanes: 4}}\noperations: {max: {result: {bf16: old}}}"
    spec = load(body, extends=second_release, version=1)
    assert "f16x4" not in spec.types
    assert {"add_f16x4", "max_bf16x2"}.isdisjoint(spec.backends["cuda"].instructions)


RETIRED_USES = {
    "to_bits(2.0F) >> 30": 1,
    "sort_key(-1) < sort_key(1) && sort_key(-1.0F) < sort_key(1.0F)": 1,
    "opaque(7)": 7,
    "shift_rounding(7U, 1)": 4,
    "bit_cast<unsigned>(2.0F) >> 30": 1,
    "all_ones<unsigned char>()": 255,
    "sizeof(wrapping_t<char>) + sizeof(bits_t<2>)": 6,
    "format<float>::sign >> 31": 1,
    "sizeof(complex<float>) + sizeof(array<char, 3>)": 11,
    "is_signed<int> + is_float<float> + is_integer<int> + is_same<int, int>": 4,
    "sizeof(choose_t<true, plain_t<const short>, int>)": 2,
    "sizeof(bits8) + sizeof(bits16) + sizeof(bits32) + sizeof(bits64) + sizeof(bits128)": 31,
    "sizeof(int128) + sizeof(uint128) + (sizeof(size_t) == sizeof(ptrdiff_t))": 33,
}


def test_every_retired_helper_works_in_version_1_alone(generate, compile_cpp, write_spec, run):
    every = RETIRED.functions | RETIRED.typed_functions | RETIRED.templates | RETIRED.types
    assert [name for name in every if name not in " ".join(RETIRED_USES)] == []
    formula = " && ".join(f"int({use}) == {value}" for use, value in RETIRED_USES.items())
    body = f"operations: {{f: {{types: u32, result: {json.dumps(formula)}}}}}"
    text = (
        "#include <atomsmith/atomic.hpp>\nint main() { unsigned n = 0; return !atomsmith::f_fetch(&n, 0); }"
    )
    generate(write_spec(body, version=1), "--backends", "host")
    compile_cpp("g++", text)
    run("./a.out")
    generate(write_spec(body), "--backends", "host")
    assert "operations.f.result" in compile_cpp("g++", text, succeeds=False)


@pytest.mark.parametrize("text", ["~old", "old + order", "to_bits(old)", "Type == type_id::u8", "TWICE(old)"])
def test_a_formula_of_version_2_is_taken_as_it_is(load, text):
    spec = load(f"operations: {{f: {{types: bool, result: {json.dumps(text)}}}}}")
    code = spec.operations["f"].rules["bool"].result
    assert (code.text, code.helpers, code.is_internal) == (text, (), False)


def test_each_file_keeps_the_meaning_of_its_version(load, write_spec):
    write_spec("operations: {old: {types: [bool, floating], result: ~old}}", name="base.yaml", version=1)
    spec = load("operations: {later: {types: [bool, floating], result: ~old}}", extends="base.yaml")
    old, new = spec.operations["old"].rules, spec.operations["later"].rules
    assert (old["bool"].result.text, new["bool"].result.text) == ("static_cast<T>(~old) & 1", "~old")
    assert ("f8_e4m3" in old, "f8_e4m3" in new) == (False, True)


def test_without_narrows_a_group(load):
    spec = load("operations: {f: {types: floating, without: [f16, f8_e5m2], result: old}}")
    assert {"f32", "f16", "f8_e4m3", "f8_e5m2"} & set(spec.operations["f"].rules) == {"f32", "f8_e4m3"}


REDUCE_NAMES = "operations: {reduce_a: {result: {u8: old}}, a_fetch: {result: {u8: old}}}"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (REDUCE_NAMES, "`reduce_a_fetch` collides with the one from `operations.reduce_a`"),
        ("operations: {f: {result: {u8: old}, optional: true}}", "unknown key `optional`"),
        ("types: {half4: {kind: vector, element: f16, lanes: 4}}", "the same C++ type as `f16x4`"),
        (r'operations: {add: {doc: "\ud83d\ude42"}}', "U+D83D is half of a surrogate pair"),
    ],
)
def test_what_version_1_alone_accepts(load, problems, body, message):
    load(body, version=1)
    (problem,) = problems(body)
    assert message in problem


def test_the_operation_that_loses_its_reduce_name_compiles(generate, compile_cpp, write_spec):
    generate(write_spec(REDUCE_NAMES, version=1), "--backends", "host")
    text = (
        "#include <atomsmith/atomic.hpp>\nint f(unsigned char* p) { return atomsmith::reduce_a_fetch(p, 1); }"
    )
    compile_cpp("g++ -fsyntax-only", text)


def test_a_lone_surrogate_is_refused_in_version_1_too(problems):
    (problem,) = problems(r'operations: {add: {doc: "\ud83d"}}', version=1)
    assert "half of a surrogate pair" in problem


def test_a_released_spec_has_the_folds_and_the_float_sums_of_the_bundled_one(released, bundled):
    def facts(spec):
        rows = spec.backends["cuda"].instructions.values()
        return {(row.operation, row.types, row.fold) for row in rows if row.fold}, Tables(spec).float_sums()

    folds, sums = facts(bundled)
    assert (len(folds), sums) == (8, ["f32", "f64"])
    assert facts(load_spec(released)) == (folds, sums)
