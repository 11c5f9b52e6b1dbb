"""The kernel's headers have most of what is hard in C. A seeded sample, or `--all-headers`."""

import random
import subprocess
from pathlib import Path

from rocbind.codegen.headers import parse
from rocbind.codegen.plan.names import raw_name
from rocbind.codegen.spec.schema import HeaderSpec

from . import probe
from .support import import_package

SAMPLE = 30
HEADERS = sorted(Path("/usr/include/linux").glob("*.h"))


def pytest_generate_tests(metafunc):
    everything = metafunc.config.getoption("all_headers")
    chosen = HEADERS if everything else sorted(random.Random(0).sample(HEADERS, SAMPLE))
    accepted = [each for each in chosen if is_accepted(each)]
    assert len(accepted) > len(chosen) / 2
    metafunc.parametrize("header", accepted, ids=lambda each: each.name)


def is_accepted(header):
    command = ["gcc", "-fsyntax-only", "-xc", header]
    return subprocess.run(command, capture_output=True).returncode == 0


def test_raw_equals_gcc_or_names_what_it_skips(project, header):
    project.write_spec()
    project.spec.write_text(project.spec.read_text().replace("demo.h", f"linux/{header.name}"))
    outcome = project.generate("--headers", header)
    assert outcome.status == 0, outcome.stderr
    raw, skipped = import_package(project.package).raw, project.skipped()
    model = parse.parse(header, [], HeaderSpec(include=header.name))
    probe.assert_equals_compiler(raw, model, header, project.folder, skipped=skipped)
    _, macros = probe.declared(header)
    assert {each for each in macros if not hasattr(raw, raw_name(each))} <= skipped.keys()
    assert all("align" in skipped[each] for each in skipped.keys() & model.record)
