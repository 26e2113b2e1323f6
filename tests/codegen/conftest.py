import pytest

pytest.register_assert_rewrite("codegen.spelled_out")

from .spelled_out import compiled  # noqa: E402, F401


@pytest.fixture
def count(record_property):
    """Adds to the totals that are printed at the end of the run."""
    return lambda what, number: record_property(f"codegen: {what}", number)


def pytest_itemcollected(item):
    """`-k spelled_out` selects the tests that read those probes."""
    if "compiled" in item.fixturenames:
        item.extra_keyword_matches.add("spelled_out")
