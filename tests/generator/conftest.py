import shutil
import signal
import subprocess
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from atomsmith.cli import main
from atomsmith.errors import InputError
from atomsmith.resources import BUNDLED_SPEC
from atomsmith.spec import load_spec

CPP = Path(__file__).with_name("cpp")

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

    def write(body, name="my.yaml", extends="default", version=2):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"version: {version}\nextends: {extends}\n{dedent(body).lstrip()}", encoding="utf-8")
        return path

    return write


@pytest.fixture
def copy_cpp(tmp_path):
    """Copies a file of cpp/ into the test's folder, under the name by which the test or its spec knows it."""
    return lambda name, copy: shutil.copy(CPP / name, tmp_path / copy)


@pytest.fixture
def load(write_spec):
    return lambda body, **options: load_spec(write_spec(body, **options))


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
    return lambda body, **options: problems_in(write_spec(body, **options))


@pytest.fixture
def atomsmith(tmp_path, monkeypatch):
    """Runs the command in this process, in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)
    yield lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture
def generate(atomsmith):
    """Runs `atomsmith generate`, which must succeed."""

    def checked(*arguments):
        result = atomsmith("generate", *arguments)
        assert result.exit_code == 0, result.output

    return checked


@pytest.fixture
def run(tmp_path):
    """Runs a program in the test's folder, and returns what it printed."""

    def run_program(*command, succeeds=True):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900, check=False)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run_program


@pytest.fixture
def compile_cpp(tool, run, tmp_path):
    """Compiles C++ text, or the file of cpp/ with that name, against `generated`. A warning is an error."""

    def compile_source(command, source, *flags, succeeds=True):
        compiler, *options = command.split()
        (tmp_path / "use.cpp").write_text(source if "\n" in source else (CPP / source).read_text())
        strict = ["--Werror=all-warnings"] if compiler == "nvcc" else ["-Wall", "-Wextra", "-Werror"]
        common = ["-std=c++17", *strict, "-I.", "-Igenerated/include"]
        return run(tool(compiler), *common, *options, *flags, "use.cpp", succeeds=succeeds)

    return compile_source
