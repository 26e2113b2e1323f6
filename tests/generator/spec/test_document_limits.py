"""Past a limit the spec is refused. benchmarks/generator.py measures how soon."""

import runpy
from pathlib import Path

import pytest

from atomsmith.spec import document, files, load_spec, tree

CHAINED = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(40))
MULTIPLIED = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
TOO_MUCH = {
    "size": ("#" * document.MAX_BYTES, "512 KiB"),
    "values": ("a:\n" + "- 0\n" * document.MAX_VALUES, "35,000 values"),
    "nesting": ("a: " + "[" * 100_000, "32 levels"),
    "nesting through aliases": (CHAINED, "32 levels"),
    "aliases that multiply values": (MULTIPLIED, "100,000 values"),
    "aliases that multiply text": (f"a: &a {'x' * 10_000}\nb: [{'*a, ' * 300}]", "2,000,000 characters"),
}


@pytest.mark.parametrize(("body", "limit"), TOO_MUCH.values(), ids=TOO_MUCH)
def test_a_limit(problems, body, limit):
    (message,) = problems(body)
    assert f"limit of {limit}" in message


def test_the_size_limit_covers_the_whole_chain(problems, write_spec):
    half = "#" * (document.MAX_BYTES // 2)
    write_spec(half, name="base.yaml")
    (message,) = problems(half, extends="base.yaml")
    assert "limit of 512 KiB" in message


def test_chain_of_extends(write_spec, problems_in):
    paths = [write_spec("", name="0.yaml")]
    paths += [write_spec("", name=f"{n + 1}.yaml", extends=f"{n}.yaml") for n in range(files.MAX_FILES - 1)]
    assert "add" in load_spec(paths[-2]).operations
    (message,) = problems_in(paths[-1])
    assert "limit of 16 files" in message


def test_entries(problems):
    (message,) = problems("scopes:\n" + "".join(f"  s{n}: {{within: block}}\n" for n in range(40)))
    assert message == "my.yaml:30:3: over the limit of 32 scopes"


def test_a_flood_of_mistakes_is_cut_short(problems):
    report = problems("".join(f"key{n}: 0\n" for n in range(2000)))
    assert report[tree.MAX_PROBLEMS :] == ["stopped after 100 problems"]


def test_ten_times_the_bundled_operations_are_within_the_limits(tmp_path, monkeypatch):
    benchmarks = Path(__file__).parents[3] / "benchmarks"
    monkeypatch.syspath_prepend(benchmarks)
    file = tmp_path / "spec.yaml"
    file.write_text(runpy.run_path(benchmarks / "generator.py")["tenfold_spec"](), encoding="utf-8")
    assert "add_10" in load_spec(file).operations
