"""`--release`, on git repositories of our own."""

import json
import tempfile

import pytest

from rocbind.codegen.headers.parse import system_headers
from rocbind.codegen.model import releases

from .support import assert_refused, changes, snapshot
from .upstream import Upstream, write_wheel

SPEC = """
    format: 2
    library:
      name: demo
      title: Demo
      header: {{include: demo/demo.h}}
      load: {{sonames: [libdemo.so]}}
      version: {{build_file: CMakeLists.txt, stated_after: VERSION}}
      upstream: {{repositories: {}, tag_prefix: [rocm-, therock-]}}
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
    former.release("99.0.0", files("in_an_older_scheme"))
    former.release("rocm-6.10.0", files("in_6_10"))
    former.release("rocm-6.9.0", files("in_6_9"))
    former.release("rocm-test-2024", files("in_test"))
    former.release("rocm-7.0.0-rc1", files("in_candidate"))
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


@pytest.fixture(params=["url", "folder"])
def moving(demo, request):
    """An upstream of this test's own."""
    upstream = Upstream(demo.folder / "moving")
    upstream.release("rocm-7.2.4", files("in_7_2"))
    demo.write("demo.yaml", SPEC.format([str(getattr(upstream, request.param))]))
    return upstream


def test_several_schemes_and_bare_versions(demo, moving):
    moving.release("therock-7.13", files("in_7_13"))
    moving.release("therock-7.9", files("in_7_9"))
    moving.release("therock-8.0-rc1", files("in_candidate"))
    for wanted in "latest", "therock-7.13", "7.13", "7.13.0":
        assert added(demo, "--release", wanted) == ("therock-7.13", "in_7_13")
    for old in "rocm-7.2.4", "7.2.4":
        report = json.loads(demo.diff("--old", old, "--release", "7.9", "--format", "json").stdout)
        assert (report["old"], report["changes"][0]["name"]) == ("rocm-7.2.4", "in_7_2")
    assert demo.adopt("--release", "latest").status == 0
    assert (demo.models / "7.13.json").is_file()
    assert_refused(demo.diff("--old", "7.3", "--release", "7.9"), "unknown tag '7.3'")


@pytest.mark.parametrize("tag", ["v11.0", "11.0.0", "release/1.0", "rocm-11.0-ga", "sdk-2027.1"])
@pytest.mark.parametrize("then_a_patch", [False, True])
def test_a_more_recent_tag_of_an_unknown_scheme_fails(demo, moving, tag, then_a_patch):
    moving.release(tag, files("unseen"), day=2)
    if then_a_patch:
        moving.git("checkout", "--quiet", "rocm-7.2.4")
        moving.release("rocm-7.2.5", files("in_patch"), day=1 if tag == "release/1.0" else 3)
    before = snapshot(demo.folder)
    for command in demo.diff, demo.adopt:
        assert_refused(command("--release", "latest"), f"{tag} looks like a more recent one")
    assert snapshot(demo.folder) == before
    assert demo.diff("--release", "rocm-7.2.4").status == 1


def test_a_tag_made_in_the_same_second_counts_by_its_history(demo, moving):
    moving.release("next-1.0", files("unseen"))
    assert_refused(demo.diff("--release", "latest"), "next-1.0")
    moving.release("therock-7.13", files("in_7_13"))
    moving.git("tag", "alias-20.1")
    assert added(demo, "--release", "latest") == ("therock-7.13", "in_7_13")


def test_the_spec_can_say_that_a_tag_is_no_release(demo, moving):
    moving.release("docs-9.1", files("unseen"))
    demo.spec.write_text(
        demo.spec.read_text().replace("tag_prefix", "other_tags: [docs-*], tag_prefix")
    )
    assert added(demo, "--release", "latest") == ("rocm-7.2.4", "in_7_2")


def test_latest_must_not_be_older_than_what_is_stored(demo, moving):
    demo.store("7.2.4.0", header())
    assert demo.diff("--release", "latest").status == 1
    demo.store("7.13", header())
    assert_refused(demo.diff("--release", "latest"), "older than the stored model of 7.13")


def test_includes_are_fetched_as_they_are_needed(demo, moving):
    other = Upstream(demo.folder / "runtime")
    other.release("rocm-7.3.0", {"projects/rt/include/rt/types.h": "typedef long rt_t;"})
    text = demo.spec.read_text().replace("tag_prefix", f"includes_from: [{other.url}], tag_prefix")
    demo.spec.write_text(text)
    texts = {
        "projects/demo/library/include/demo/demo.h": '#include "near.h"\nint first(void);\n'
        "#ifdef NEVER\n#include <unused.h>\n#endif\nnear_t deep(void);",
        "projects/demo/library/include/demo/near.h": "#include <common.h>\ntypedef rt_t near_t;",
        "projects/demo/CMakeLists.txt": "project(demo VERSION 3.6.0)",
        "projects/common/include/common.h": "#include <rt/types.h>",
        "projects/common/include/unused.h": "never fetched",
    }
    moving.release("therock-7.3", texts)
    moving.lose("therock-7.3", "projects/common/include/unused.h")
    assert demo.adopt("--release", "latest").status == 0
    release = releases.read(demo.models / "7.3.json")
    assert (release.version, [*release.model.typedef]) == ((3, 6, 0), ["near_t", "rt_t"])
    moving.release("therock-7.4", texts)
    assert_refused(demo.diff("--release", "latest"), other.url, "unknown tag '7.4'")


def test_wheels(demo, monkeypatch):
    index = demo.folder / "index"
    write_wheel(index, "demo-lib", "7.1.0.3", {"demo/demo.h": header("in_7_1")})
    needs_more = f"#include <more.h>\n{header('in_7_10')}"
    write_wheel(index, "demo-lib", "7.10.0.1", {"demo/demo.h": needs_more})
    write_wheel(index, "demo-more", "1.0", {"more.h": "", "demo/demo.h": "#error not this one"})
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", index.as_uri())
    demo.write("demo.yaml", SPEC.format("[], wheels: [demo-lib, demo-more]"))
    assert added(demo, "--release", "latest") == ("7.10.0.1", "in_7_10")
    assert added(demo, "--release", "7.1") == ("7.1.0.3", "in_7_1")
    assert_refused(demo.diff("--release", "7.2"), "pip download failed")
    assert_refused(demo.diff("--release", "rocm-7.2"), "not a version of this wheel")
    assert demo.adopt("--release", "latest").status == 0
    assert (demo.models / "7.10.json").is_file()


def test_an_installed_header_does_not_pass_for_upstreams(demo, moving, monkeypatch):
    installed = demo.write("system/rt/types.h", "typedef int rt_t;").parents[1]
    monkeypatch.setattr(system_headers, "folders", lambda language: (str(installed),))
    texts = {"include/demo/demo.h": "#include <rt/types.h>\nrt_t first(void);"}
    moving.release("rocm-7.3.0", texts | {"projects/rt/include/rt/types.h": "typedef long rt_t;"})
    assert demo.adopt("--release", "latest").status == 0
    assert releases.read(demo.models / "7.3.0.json").model.typedef["rt_t"].type.builtin == "long"
