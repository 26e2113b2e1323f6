"""An order holds where a compiler would be apt to lose it. test_instructions.py has every order."""

import pytest

from .spelled_out import (
    NVIDIA_SETUPS,
    assert_only,
)


@pytest.mark.parametrize("setup", NVIDIA_SETUPS)
def test_the_expected_value_is_not_read_after_the_swap(compiled, setup):
    """It may lie in a node that the swap has just published."""
    _, found = compiled(setup)
    accesses = found["wide_push"].find(r"\b(ld\.(?!param)|atom\.)")
    assert len(accesses) > 1 and "atom." in accesses[-1], accesses


@pytest.mark.parametrize("setup", ["gfx90a-19", "gfx90a-22", "gfx942"])
@pytest.mark.parametrize("function", ["lone_release", "lone_add", "lone_fence", "system_or"])
def test_amd_waits_for_a_write_back_with_nothing_else_in_flight(compiled, setup, function):
    relevant = compiled(setup)[1][function].find(r"buffer_wbl2|s_waitcnt .*vmcnt\(0\)|global_(store|atomic)")
    following = [relevant[n + 1] for n, text in enumerate(relevant) if text.startswith("buffer_wbl2")]
    assert following and all(text.startswith("s_waitcnt") for text in following), relevant


@pytest.mark.parametrize("setup", NVIDIA_SETUPS)
def test_a_failure_order_strengthens_the_swap(compiled, setup):
    isa, found = compiled(setup)
    assert_only(isa, found["failure_order"], r"atom\.acquire\.gpu\.global\.cas\.b32")
