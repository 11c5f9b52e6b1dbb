"""A large removal, as ROCm 7.13's of the graph API, must make a short report."""

import re
import shutil

import pytest

from tests.codegen.support import run, succeed
from tests.support import CHECKOUT

from .support import changes, real_miopen


@pytest.fixture
def header(tmp_path):
    text = (real_miopen("7.2.4").include / "miopen/miopen.h").read_text()
    start = text.rindex("#ifdef MIOPEN_BETA_API", 0, text.index("MIOPEN_BACKEND_CONVOLUTION_DESC"))
    end = text.index("\n", text.index("#endif", text.rindex("miopenBackendInitialize")))
    new = "miopenStatus_t miopenIsTensorPacked(miopenTensorDescriptor_t tensor, bool* packed);"
    text = text[:start] + new + text[end:]
    text = re.sub("(?=} miopenConvolutionAttrib_t;)", "MIOPEN_CONVOLUTION_ATTRIB_NEW = 3,", text)
    (tmp_path / "miopen.h").write_text(text)
    return tmp_path / "miopen.h"


def test_the_report_leads_with_the_wrapped_functions(header):
    lines = run("diff", "--lib", "miopen", "--new", header).stdout.splitlines()
    findings = [line.split()[:3] for line in lines if re.match(r"  \w", line)]
    assert len(lines) < 100
    assert {(rule, beta) for rule, _, beta in findings[:7]} == {("function-removed", "(beta):")}
    assert findings[6][1] == "miopenBackendInitialize"  # the one that is raw only
    assert any("miopenPointwiseMode_t (beta, with 50 enumerators)" in line for line in lines)
    everything = changes(run("diff", "--lib", "miopen", "--new", header, "--format", "json"))
    assert sum(e["rule"] == "enumerator-removed" and e["beta"] for e in everything) > 300


def test_adopting_lists_only_what_must_be_done_and_draft_stubs_the_rest(header, tmp_path):
    spec = shutil.copytree(CHECKOUT / "specs/miopen", tmp_path / "spec")
    assert succeed("draft", "--spec", spec) == ""
    stubs = succeed("draft", header, "--spec", spec)
    reports = "--library-version", "3.6.0"
    options = "--spec", spec, "--out", tmp_path / "out"
    listed = succeed("adopt", *options, "--new", header, "--as", "7.13", *reports)
    assert re.findall(r"^  (\S+)", listed, re.M) == [
        "miopenIsTensorPacked",
        "attribute-not-wrapped",
    ]
    assert succeed("draft", "--spec", spec) == stubs
    answered = re.sub(r"(?m)^  # ", "  ", stubs).replace("packed: {}", "packed: {out: true}")
    (spec / "new.yaml").write_text(answered)
    succeed(*options)
    assert "def is_tensor_packed(" in (tmp_path / "out/miopen/_new.py").read_text()
