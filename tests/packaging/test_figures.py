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
    names = [*publish.TABLES, *publish.FINISHED]
    assert sorted(block[2] for block in blocks) == sorted(names)
    for block in blocks:
        if block[2] in publish.TABLES:
            labels = re.findall(r"^\| (.*?) \|", block[0], re.MULTILINE)[2:]
            assert labels == [line.label for line in publish.TABLES[block[2]].lines]


def results(folder, error=""):
    def case(name, ours, theirs):
        contenders = [
            {"name": "atomsmith", "samples": [ours] * 2, "shape": "", "target": 0, "error": error},
            {"name": "theirs", "samples": [theirs] * 2, "shape": "", "target": 2, "error": ""},
        ]
        return {"name": name, "updates": 1, "contenders": contenders}

    cases = [case("shown 1", 10, 30), case("shown 2", 20, 30), case("hidden", 40, 40)]
    file = folder / "results.json"
    file.write_text(json.dumps({"machine": {"GPU": "A card, driver 1"}, "suites": {"one": {"cases": cases}}}))
    return [file]


@pytest.mark.parametrize(("unit", "ratios"), [("µs", "1.50x to 3.00x"), ("bytes", "0.333x to 0.667x")])
def test_a_line_gives_the_range_of_its_cases(unit, ratios, publish, monkeypatch, tmp_path):
    table = __import__("figures").Table(
        [publish.Line("Both", "one", "shown .", {"theirs": "the other"})], unit
    )
    monkeypatch.setattr(publish, "TABLES", {"mine": table})
    shown = publish.text_of("mine", publish.read(results(tmp_path)))
    assert f"| Both | 10.0 to 20.0 | {ratios} the other |" in shown
    assert "A card" in shown


def test_the_results_name_every_missed_target(publish, tmp_path):
    report = __import__("report")
    rows = publish.read(results(tmp_path))["one"].rows
    text = report.markdown({}, [report.Outcome("one", [row.case for row in rows])])
    assert re.findall(r"^\| ([^|]*) \|.*\| missed \|$", text, re.MULTILINE) == ["shown 2", "hidden"]


def test_a_wrong_result_is_never_published(publish, tmp_path):
    with pytest.raises(SystemExit, match="wrong result in shown 1"):
        publish.read(results(tmp_path, error="it differs"))
