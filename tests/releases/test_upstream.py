"""`--release`, on git repositories of our own."""

import json
import tempfile

import pytest

from rocbind.codegen.model import releases

from .support import assert_refused, changes, snapshot
from .upstream import Upstream

SPEC = """
    format: 2
    library:
      name: demo
      title: Demo
      header: {{include: demo/demo.h}}
      load: {{sonames: [libdemo.so]}}
      version: {{build_file: CMakeLists.txt, stated_after: VERSION}}
      upstream: {{repositories: {}, tag_prefix: rocm-}}
"""


def header(*functions):
    return "".join(f"int {name}(void);\n" for name in ("first", *functions))


def files(function, under=""):
    return {
        f"{under}include/demo/demo.h": header(function),
        f"{under}CMakeLists.txt": "project(demo VERSION 3.5.1)\n",
        f"{under}src/kernels.db": "the bulk of the source",
        f"{under}test/copy/include/demo/demo.h": "#error not this one\n",
    }


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    """The project's own repository, and the larger one that it has moved into."""
    folder = tmp_path_factory.mktemp("upstream")
    former, present = Upstream(folder / "Demo"), Upstream(folder / "all libraries")
    former.release("rocm-6.10.0", files("in_6_10"))
    former.release("rocm-6.9.0", files("in_6_9"))
    former.release("rocm-test-2024", files("in_test"))
    former.release("rocm-7.0.0-rc1", files("in_candidate"))
    former.release("99.0.0", files("in_other_series"))
    former.release("broken", {"include/demo/demo.h": "int first(void);\nmissing_t f(void);\n"})
    present.release("rocm-6.9.0", {"projects/other/README": ""})
    present.release("rocm-7.1.0", files("in_7_1", "projects/demo/"))
    former.lose("rocm-6.9.0", "src/kernels.db")
    present.lose("rocm-7.1.0", "projects/demo/src/kernels.db")
    return former, present


@pytest.fixture
def demo(demo, homes):
    demo.write("demo.yaml", SPEC.format([each.url for each in reversed(homes)]))
    demo.store("6.0.0", header())
    return demo


def added(demo, *options):
    outcome = demo.diff(*options, "--format", "json")
    (change,) = changes(outcome)
    return json.loads(outcome.stdout)["new"], change["name"]


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("latest", ("rocm-7.1.0", "in_7_1")),
        ("rocm-6.10.0", ("rocm-6.10.0", "in_6_10")),
        ("6.10.0", ("rocm-6.10.0", "in_6_10")),
        ("rocm-6.9.0", ("rocm-6.9.0", "in_6_9")),  # which the new home tags too, without it
        ("rocm-test-2024", ("rocm-test-2024", "in_test")),
    ],
)
def test_a_tag_is_taken_from_the_home_that_has_it(demo, wanted, expected):
    assert added(demo, "--release", wanted) == expected


@pytest.mark.parametrize("form", ["url", "folder"])
def test_latest_is_the_highest_final_release_of_the_repository_given(demo, homes, form):
    upstream = getattr(homes[0], form)
    assert added(demo, "--release", "latest", "--upstream", upstream) == ("rocm-6.10.0", "in_6_10")


def test_nothing_is_left_behind(demo, homes, monkeypatch):
    scratch = demo.folder / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    before = snapshot(demo.folder), snapshot(homes[1].folder)
    assert demo.diff("--release", "latest").status == 1
    assert demo.diff("--release", "broken").status == 2
    assert (snapshot(demo.folder), snapshot(homes[1].folder)) == before


def test_adopting_a_tag_takes_its_name_and_the_version_in_its_build_file(demo):
    assert demo.adopt("--release", "latest").status == 0
    release = releases.read(demo.models / "7.1.0.json")
    assert (release.version, [*release.model.function]) == ((3, 5, 1), ["first", "in_7_1"])
    assert_refused(demo.adopt("--release", "rocm-test-2024"), "give it with --as")


def test_an_unknown_tag(demo):
    assert_refused(
        demo.diff("--release", "rocm-7.1.1"), "unknown tag 'rocm-7.1.1'; did you mean 'rocm-7.1.0'?"
    )


def test_a_tag_without_the_header(demo, homes):
    outcome = demo.diff("--release", "rocm-6.9.0", "--upstream", homes[1].url)
    assert_refused(outcome, "the tag rocm-6.9.0 has no demo/demo.h")


def test_a_broken_header_is_named_as_git_names_it(demo):
    assert_refused(demo.diff("--release", "broken"), "broken:include/demo/demo.h:2:", "missing_t")


def test_an_upstream_with_no_release(demo):
    empty = Upstream(demo.folder / "empty")
    outcome = demo.diff("--release", "latest", "--upstream", empty.url)
    assert_refused(outcome, "no tag here is that of a release")


def test_an_unreachable_upstream(demo):
    gone = (demo.folder / "gone").as_uri()
    assert_refused(demo.diff("--release", "latest", "--upstream", gone), f"{gone}: git ls-remote")


def test_latest_is_not_answered_from_the_old_home_while_the_new_one_is_unreachable(demo, homes):
    gone = (demo.folder / "gone").as_uri()
    demo.write("demo.yaml", SPEC.format([gone, homes[0].url]))
    assert_refused(demo.diff("--release", "latest"), gone)


def test_without_git(demo, monkeypatch):
    monkeypatch.setenv("PATH", str(demo.folder))
    assert_refused(demo.diff("--release", "latest"), "git: No such file")
