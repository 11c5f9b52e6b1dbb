"""The manual of the spec language names every key and helper."""

import json
import re

from rocbind.codegen.expressions.vocabulary import ELEMENT_HELPERS, HELPERS
from tests.support import CHECKOUT


def test_every_key_and_helper_is_in_the_manual():
    pages = [*CHECKOUT.glob("docs/spec*.md"), CHECKOUT / "docs/releases.md"]
    spans = re.findall(r"`([^`\n]+)`", "".join(each.read_text() for each in pages))
    named = set(re.findall(r"\w+", " ".join(spans)))
    schema = json.loads((CHECKOUT / "specs/spec.schema.json").read_text())
    keys = {key for each in (schema, *schema["$defs"].values()) for key in each["properties"]}
    assert {key.strip("<") for key in keys} | {*HELPERS, *ELEMENT_HELPERS} <= named
