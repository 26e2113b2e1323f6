"""A call that can be one instruction is that instruction, however it is written."""

import pytest

from .spelled_out import (
    FUSING_HOSTS,
    WIDE_SPELLINGS,
    WORD_SPELLINGS,
    assert_only,
)


@pytest.mark.parametrize(
    ("setup", "wide", "word"),
    [
        ("sass", r"REDG\.E\.ADD\.64\.STRONG\.GPU", r"REDG\.E\.ADD\.STRONG\.GPU"),
        ("gfx942", "global_atomic_add_x2 ", "global_atomic_add "),
        ("x86-gcc", "lock addq", "lock addl"),
        ("lse2-clang", "(ld|st)add x", "(ld|st)add w"),
    ],
)
def test_no_spelling_of_a_type_misses_the_instruction(compiled, setup, wide, word):
    isa, found = compiled(setup)
    for number, pattern in enumerate([wide] * len(WIDE_SPELLINGS) + [word] * len(WORD_SPELLINGS)):
        assert_only(isa, found[f"add_{number}"], pattern)


@pytest.mark.parametrize(
    ("setup", "pattern"), [("sass", r"REDG\.E\.ADD\.F64"), ("gfx942", "global_atomic_add_f64")]
)
def test_subtracting_a_double_is_one_instruction(compiled, setup, pattern):
    isa, found = compiled(setup)
    assert_only(isa, found["subtract_double"], pattern)


@pytest.mark.parametrize(
    ("setup", "pattern"),
    [("sass", r"ATOMG\.E\.ADD\.STRONG\.GPU"), ("gfx942", "global_atomic_add "), ("x86-gcc", "lock xaddl")],
)
def test_a_constant_memory_order_and_a_reference_cost_nothing(compiled, setup, pattern):
    isa, found = compiled(setup)
    assert_only(isa, found["reference"], pattern)


@pytest.mark.parametrize(
    ("setup", "function", "pattern"),
    [
        ("sass", "poll", r"LDG\.E\.STRONG\.GPU"),
        ("gfx942", "poll", "global_load_dword .* sc1"),
        ("x86-gcc", "poll", r"movl \("),
        ("arm-gcc", "poll", "ldr w"),
        ("avx-gcc", "poll_wide", r"vmovdqa \("),
        ("avx-clang", "poll_wide", r"vmovdqa \("),
        ("lse2-gcc", "poll_wide", "ldp x"),
    ],
)
def test_a_load_through_const_does_not_write(compiled, setup, function, pattern):
    isa, found = compiled(setup)
    assert_only(isa, found[function], pattern)


def test_a_wide_compare_exchange_gives_its_old_value_without_comparing(compiled):
    _, found = compiled("sass")
    assert found["wide_old_value"].find(r"CAS\.128")
    assert not found["wide_old_value"].find("ISETP|SEL"), str(found["wide_old_value"])


def test_counting_in_shared_memory_is_the_instruction_that_counts_lanes(compiled):
    assert compiled("sass")[1]["shared_count"].find(r"ATOMS\.POPC\.INC")


@pytest.mark.parametrize("setup", ["x86-gcc", "arm-gcc", *FUSING_HOSTS])
@pytest.mark.parametrize("function", ["wide", "locked"])
def test_nothing_calls_libatomic(compiled, setup, function):
    _, found = compiled(setup)
    assert found[function].find("cmpxchg|xchg|ldaxp|ldaxr|cas|swp")
    assert not found[function].find("__atomic_|__sync_")
