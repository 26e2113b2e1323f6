from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings

from atomsmith.errors import InputError
from atomsmith.loader import load_spec
from atomsmith.resources import BUNDLED_SPEC

# Seeded, so that a failure repeats, and with no deadline, so that a busy machine does not cause one.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def bundled():
    return load_spec(BUNDLED_SPEC)


@pytest.fixture
def write_spec(tmp_path):
    """Saves a spec that extends the bundled one. The body starts on line 3."""

    def write(body, name="my.yaml", extends="default"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"version: 1\nextends: {extends}\n{dedent(body).lstrip()}", encoding="utf-8")
        return path

    return write


@pytest.fixture
def load(write_spec):
    return lambda body: load_spec(write_spec(body))


@pytest.fixture
def problems_in(tmp_path):
    """The lines of the report on a bad spec file, with paths made relative."""

    def report(path):
        with pytest.raises(InputError) as raised:
            load_spec(path)
        return str(raised.value).replace(f"{tmp_path}/", "").splitlines()

    return report


@pytest.fixture
def problems(write_spec, problems_in):
    return lambda body: problems_in(write_spec(body))
