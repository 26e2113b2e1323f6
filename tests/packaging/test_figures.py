"""The manual's tables of figures are those that benchmarks/publish.py writes."""

import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def publish(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return __import__("publish")


def test_each_table_stands_once_with_all_its_lines(publish):
    text = "".join(page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    blocks = list(publish.BLOCK.finditer(text))
    names = [*publish.TABLES, *publish.FINISHED, publish.OTHER_MISSES]
    assert sorted(block[2] for block in blocks) == sorted(names)
    for block in blocks:
        if block[2] in publish.TABLES:
            labels = re.findall(r"^\| (.*?) \|", block[0].replace("\\<", "<"), re.MULTILINE)[2:]
            assert labels == [line.label for line in publish.TABLES[block[2]].lines]


def results(folder, error=""):
    def case(name, ours, theirs):
        contenders = [
            {"name": "atomsmith", "samples": [ours], "shape": "", "target": 0, "error": error},
            {"name": "theirs", "samples": [theirs], "shape": "", "target": 2, "error": ""},
        ]
        return {"name": name, "updates": 1, "contenders": contenders}

    cases = [case("shown 1", 10, 30), case("shown 2", 20, 30), case("hidden", 40, 40)]
    file = folder / "results.json"
    file.write_text(json.dumps({"machine": {"GPU": "A card, driver 1"}, "suites": {"one": {"cases": cases}}}))
    return [file]


def test_no_missed_target_is_left_out(publish, monkeypatch, tmp_path):
    table = __import__("figures").Table([publish.Line("Both", "one", "shown .")])
    monkeypatch.setattr(publish, "TABLES", {"mine": table})
    suites = publish.read(results(tmp_path))
    shown = publish.text_of("mine", suites)
    assert "| Both | 10.0 to 20.0 | theirs | 1.50x to 3.00x | 2x, **missed** in 1 of 2 |" in shown
    assert "A card" in shown
    assert publish.text_of(publish.OTHER_MISSES, suites).splitlines()[2:] == [
        "| hidden | 40.0 | theirs | 1.00x | 2x, **missed** |"
    ]


def test_a_wrong_result_is_never_published(publish, tmp_path):
    with pytest.raises(SystemExit, match="wrong result in shown 1"):
        publish.read(results(tmp_path, error="it differs"))
