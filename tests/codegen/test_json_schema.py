"""The committed JSON Schema is current, and judges specs as the validator does."""

import json

import pytest
import yaml
from jsonschema import Draft202012Validator

from rocbind.codegen.spec.json_schema import json_schema
from tests.support import CHECKOUT

COMMITTED = (CHECKOUT / "specs/spec.schema.json").read_text()


class EditorsLoader(yaml.CSafeLoader):
    """Editors keep keys as text, and give values their YAML types."""

    def construct_mapping(self, node, deep=False):
        return {str(key): e for key, e in super().construct_mapping(node, deep).items()}


def faults(text):
    validator = Draft202012Validator(json.loads(COMMITTED))
    return [each.message for each in validator.iter_errors(yaml.load(text, EditorsLoader))]


def test_the_committed_schema_is_current():
    command = "python -m rocbind.codegen.spec.json_schema > specs/spec.schema.json"
    assert json_schema() == COMMITTED, f"run `{command}`"
    Draft202012Validator.check_schema(json.loads(COMMITTED))


def test_every_shipped_spec_is_valid():
    found = {str(file): faults(file.read_text()) for file in CHECKOUT.glob("specs/*/*.yaml")}
    assert len(found) > 20
    assert {file: messages for file, messages in found.items() if messages} == {}


def test_sections_and_entries_may_be_empty():
    assert faults("format: 2\nclasses:\nfunctions:\n  f:\n  g: {out: }") == []


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("functions: {f: {sumary: Text.}}", "'sumary' was unexpected"),
        ("functions: {f: {effect: sett}}", "'sett' is not one of"),
        ("functions: {f: {out: value}}", "'value' is not of type 'array'"),
        ("functions: {f: {parameters: {p: {out: 3}}}}", "3 is not of type 'boolean'"),
        ("classes: {2d: {}}", "'2d' does not match"),
        ("records: {Size: {fields: a}}", "'a' is not of type 'array'"),
        ("format: 1", "1 is not one of"),
    ],
)
def test_mistakes_are_found(text, fault):
    [message] = faults(text)
    assert fault in message
