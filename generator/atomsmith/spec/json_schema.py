"""The JSON Schema of a spec, for completion and hints in editors."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from atomsmith.spec.files import SPEC_VERSION
from atomsmith.spec.schema import Document


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def field_is_required(self, field: Any, total: bool) -> bool:
        """An entry may inherit any of its keys through `extends`."""
        return False

    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        return value


def schema_text() -> str:
    schema = Document.model_json_schema(schema_generator=_Generator)
    schema["properties"]["version"] |= {"minimum": 1, "maximum": SPEC_VERSION}
    head = {"$schema": _Generator.schema_dialect, "title": "atomsmith spec", "required": ["version"]}
    return json.dumps(head | schema | head, indent=2) + "\n"
