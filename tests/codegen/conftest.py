import pytest


@pytest.fixture
def count(record_property):
    """Adds to the totals that are printed at the end of the run."""
    return lambda what, number: record_property(f"codegen: {what}", number)
