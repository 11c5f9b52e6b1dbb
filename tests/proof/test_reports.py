"""The coverage report's proofs, and the API reference."""

import inspect
import json
import re
import shutil
from importlib import import_module

import pytest

from rocbind.codegen.emit.prose import prose
from rocbind.codegen.generate import generate
from rocbind.codegen.problems import InputError, Problems
from rocbind.codegen.spec.load import load
from tests.support import CHECKOUT
from tests.sweep.interface import LIBRARIES

MARKUP = "<b>a|b</b> [c](http://d) `<i>`"
AS_TEXT = r"\<b\>a\|b\</b\> \[c\](http\://d) \`\<i\>\`"


@pytest.fixture
def spec(tmp_path):
    return shutil.copytree(CHECKOUT / "specs" / "hip", tmp_path / "hip")


def files_of(spec):
    problems = Problems()
    return generate(load(spec, problems), [], problems).files


def test_the_report_states_and_counts_proofs(spec):
    claims = {"hipMalloc": "ran", "hipFree": "ran", "hipMemcpy": f"not run: {MARKUP}"}
    (spec / "proof.json").write_text("\ufeff" + json.dumps(claims, indent=0), newline="\r\n")
    report = files_of(spec)["coverage.md"]
    assert "\n| ran | 2 | " in report
    assert "\n| hipMalloc | malloc |  | ran |\n" in report
    assert f"\n| hipMemcpy | memcpy |  | not run: {AS_TEXT} |\n" in report
    assert "\n| hipSetDevice | set_device |  | not run: No run has been recorded. |\n" in report


def test_a_spec_without_claims_has_no_proofs(spec):
    assert "Proof" not in files_of(spec)["coverage.md"]


def test_an_unknown_proof_is_refused_with_its_line(spec):
    (spec / "proof.json").write_text('{\n"hipFree": "run"\n}')
    with pytest.raises(InputError, match=r"proof\.json:2: unknown proof 'run'; did you mean 'ran'"):
        files_of(spec)


def test_a_summary_stays_text_in_the_reference(spec):
    main = spec / "library.yaml"
    main.write_text(re.sub(r"(?m)^summary: .*", f"summary: '{MARKUP}'", main.read_text()))
    reference = files_of(spec)["reference.md"]
    assert f"\n## {AS_TEXT}\n" in reference
    assert MARKUP not in reference


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("Compute `y = 2 * x`, *fast*.", r"Compute `y = 2 * x`, \*fast\*."),
        ("- item", r"\- item"),
        ("1. item", r"1\. item"),
        ("# title", r"\# title"),
        ("```", r"\`\`\`"),
    ],
)
def test_only_plain_code_spans_are_markup(text, markdown):
    assert prose(text) == markdown


@pytest.mark.parametrize("name", LIBRARIES)
def test_the_reference_has_every_public_name(name):
    package = import_module(f"rocbind.{name}")
    reference = (CHECKOUT / "generated" / name / "reference.md").read_text()
    sections = dict(re.findall(r"^### `(\w+)`\n(.*?)(?=^###? |\Z)", reference, re.M | re.S))
    assert set(sections) == set(package.__all__) - {"raw"}
    for each, section in sections.items():
        value = getattr(package, each)
        own = vars(value) if inspect.isclass(value) else ()
        for member in getattr(value, "__members__", own):
            assert member.startswith("_") or re.search(rf"[` ]{member}(\(|:| =)", section), member
