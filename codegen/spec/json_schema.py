"""The JSON Schema of a spec file, for editors. Run this module to print it."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from .schema import FORMAT, TopicSpec
from .twins import KEY

_PATTERNS = {"type": ["string", "array"]}


class _ForEditors(GenerateJsonSchema):
    """The validator gets each scalar as text. An editor gets `1`, `true` and `null` as values."""

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        found = super().str_schema(schema) | {"type": ["string", "number", "boolean", "null"]}
        if r"\p" in found.get("pattern", ""):  # not every editor knows Unicode classes
            del found["pattern"]
        return found

    def literal_schema(self, schema: Any) -> JsonSchemaValue:
        texts = schema["expected"]
        return {"enum": [*texts, *(int(each) for each in texts if each.isdigit())]}

    def list_schema(self, schema: Any) -> JsonSchemaValue:
        return super().list_schema(schema) | {"type": ["array", "null"]}

    def dict_schema(self, schema: Any) -> JsonSchemaValue:
        found = {"additionalProperties": False} | super().dict_schema(schema)
        found.pop("propertyNames", None)
        return found | {"type": ["object", "null"], "properties": {KEY: _PATTERNS}}

    def model_fields_schema(self, schema: Any) -> JsonSchemaValue:
        found = super().model_fields_schema(schema)
        found["properties"][KEY] = _PATTERNS
        found.pop("required", None)  # a twin may supply any key
        return found | {"type": ["object", "null"]}

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> str:
    schema = TopicSpec.model_json_schema(schema_generator=_ForEditors)
    head = {"$schema": _ForEditors.schema_dialect, "title": f"A rocbind spec, format {FORMAT}"}
    return _laid_out(head | schema | head) + "\n"


def _laid_out(mapping: dict[str, Any], margin: str = "", *, open_all: bool = False) -> str:
    """A line for each key of a spec, so that a change reads well in a review."""
    inner, lines = f"{margin}  ", []
    for key, value in mapping.items():
        is_open = open_all or key in ("$defs", "properties")
        text = _laid_out(value, inner, open_all=key == "$defs") if is_open else json.dumps(value)
        lines.append(f"{inner}{json.dumps(key)}: {text}")
    return "{\n" + ",\n".join(lines) + f"\n{margin}}}"


if __name__ == "__main__":
    print(json_schema(), end="")
