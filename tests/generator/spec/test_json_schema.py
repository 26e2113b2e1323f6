import json
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from atomsmith.spec.json_schema import schema_text

ROOT = Path(__file__).parents[3]
SCHEMA = json.loads(schema_text())
KEYS = [key for entry in (SCHEMA, *SCHEMA["$defs"].values()) for key in entry["properties"].items()]


def test_the_checked_in_copy_is_current():
    assert (ROOT / "spec.schema.json").read_text() == schema_text(), (
        "run: atomsmith schema > spec.schema.json"
    )


@pytest.mark.parametrize(
    "path",
    [ROOT / "spec.yaml", *sorted([*ROOT.glob("spec/**/*.yaml"), *ROOT.glob("examples/extending/*/*.yaml")])],
    ids=lambda p: f"{p.parent.name}/{p.name}",
)
def test_real_specs_conform(path):
    jsonschema.validate(YAML(typ="safe", pure=True).load(path), SCHEMA)


@pytest.mark.parametrize("operation", [{"reslt": "old"}, {"algebra": ["odd"]}, {"types": {"a": 1}}])
def test_mistakes_do_not_conform(operation):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"version": 1, "operations": {"f": operation}}, SCHEMA)


def test_every_key_has_a_description():
    assert [name for name, key in KEYS if not key.get("description")] == []


def test_every_key_is_in_the_reference():
    reference = (ROOT / "docs/spec-reference.md").read_text()
    assert [name for name, _ in KEYS if f"`{name}`" not in reference] == []
