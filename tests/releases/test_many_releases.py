"""One generated package, on releases that number the same things differently."""

import pickle
import shutil
import warnings

import pytest

from rocbind import StatusError, UnsupportedError
from rocbind.diagnosis.libraries import describe
from rocbind.runtime.native.versions import possible_releases
from tests.codegen.support import import_package

from . import shifting
from .support import Demo

# What each release's header says.
GREEN = {"1.0": 1, "2.0": 3, "3.0": 3}
BOLD_AND_WIDE = {"1.0": 3, "2.0": 6, "3.0": 6}
PEN_COLOR = {"1.0": 0, "2.0": 1, "3.0": 1}

each_release = pytest.mark.parametrize("release", shifting.RELEASES)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return shifting.build(tmp_path_factory.mktemp("shifting"))


@pytest.fixture
def load(built, monkeypatch):
    def load(release, reports=None, package=built.package):
        monkeypatch.setenv("ROCBIND_DEMO_LIBRARY", str(built.folder / release / "libdemo.so"))
        monkeypatch.setenv("DEMO_REPORTS", reports or release)
        return import_package(package)

    return load


def refusal(call, *arguments):
    with pytest.raises(UnsupportedError) as caught:
        call(*arguments)
    return str(caught.value)


@each_release
def test_a_renumbered_enumerator_keeps_its_integer_and_is_translated_both_ways(load, release):
    demo = load(release)
    assert demo.Color.GREEN == 1
    for call, arguments in (
        (demo.paint, [demo.Color.GREEN]),
        (demo.paint, [1]),
        (demo.paint_green, []),
        (demo.paint_all, [[demo.Color.RED, demo.Color.GREEN]]),
    ):
        demo.paint(demo.Color.RED)
        call(*arguments)
        assert demo.seen() == GREEN[release]
    assert demo.color_of(GREEN[release]) is demo.Color.GREEN


@each_release
def test_the_bits_of_a_mask_are_translated_both_ways(load, release):
    demo = load(release)
    both = demo.Style.BOLD | demo.Style.WIDE
    demo.draw(both)
    assert (int(both), demo.seen()) == (3, BOLD_AND_WIDE[release])
    assert demo.style_of(BOLD_AND_WIDE[release]) == both


@each_release
def test_the_key_and_the_value_of_an_attribute_are_translated(load, release):
    demo = load(release)
    with demo.Pen() as pen:
        for _ in range(3):  # later assignments take a quicker path
            pen.color = demo.Color.RED
            pen.color = demo.Color.GREEN
            pen.style = demo.Style.BOLD | demo.Style.WIDE
            assert pen.stored(PEN_COLOR[release]) == GREEN[release]
            assert pen.stored(PEN_COLOR[release] + 1) == BOLD_AND_WIDE[release]
            assert (pen.color, pen.style) == (demo.Color.GREEN, 3)
            assert pen.get_attribute(demo.PenKey.COLOR) is demo.Color.GREEN


@each_release
def test_a_renumbered_status_keeps_its_meaning(load, release):
    demo = load(release)
    with pytest.raises(StatusError) as caught:
        demo.fail()
    assert caught.value.status is demo.Status.BAD


@each_release
def test_a_renamed_enumerator_keeps_its_old_name(load, release):
    demo = load(release)
    assert demo.Color.GREY is demo.Color.GRAY is demo.color_of(2)
    assert demo.Color.GREY.name == "GRAY"
    demo.paint(demo.Color.GREY)
    assert demo.seen() == 2


def test_a_new_enumerator_whose_number_was_taken_gets_an_integer_of_its_own(load):
    demo = load("2.0")
    assert len({demo.Color.BLUE, demo.Color.GREEN, demo.Color.MAUVE}) == 3
    demo.paint(demo.Color.BLUE)
    assert (demo.seen(), demo.color_of(1)) == (1, demo.Color.BLUE)
    demo.draw(demo.Style.DASHED | demo.Style.WIDE)
    assert (demo.seen(), demo.style_of(1)) == (5, demo.Style.DASHED)


def test_what_came_later_is_refused_with_both_releases(load):
    demo = load("1.0")
    cause = "needs Demo 2.0 or later; the one loaded is Demo 1.0"
    assert refusal(demo.fresh) == refusal(demo.raw.demoFresh) == f"demoFresh {cause}"
    assert refusal(demo.paint, demo.Color.BLUE) == f"Color.BLUE {cause}"
    assert refusal(demo.paint_all, [demo.Color.BLUE]) == f"Color.BLUE {cause}"
    assert refusal(demo.draw, demo.Style.DASHED | demo.Style.BOLD) == f"Style.DASHED {cause}"
    with demo.Pen() as pen:
        assert refusal(getattr, pen, "width") == f"PenKey.WIDTH {cause}"
        assert refusal(setattr, pen, "width", 1) == f"PenKey.WIDTH {cause}"
        for _ in range(3):
            pen.color = demo.Color.RED
            assert refusal(setattr, pen, "color", demo.Color.BLUE) == f"Color.BLUE {cause}"


def test_what_has_gone_is_refused_with_both_releases(load):
    old = load("1.0")
    old.paint(old.Color.MAUVE)
    assert (old.seen(), old.retired()) == (3, 1)
    demo = load("3.0")
    cause = "needs Demo 1.0 or earlier, as 2.0 has removed it; the one loaded is Demo 3.0"
    assert refusal(demo.retired) == f"demoRetired {cause}"
    assert refusal(demo.paint, demo.Color.MAUVE) == f"Color.MAUVE {cause}"


def test_an_enumerator_that_came_back_is_refused_only_in_between(load):
    for release in "1.0", "3.0":
        demo = load(release)
        demo.paint(demo.Color.TAN)
        assert demo.seen() == 9
    demo = load("2.0")
    assert "Demo 3.0, as 2.0 lacks it" in refusal(demo.paint, demo.Color.TAN)


def test_a_function_whose_prototype_or_struct_has_changed_is_refused_on_older_releases(load):
    demo = load("2.0")
    assert (demo.scale(3, 5), demo.origin().x) == (15, 7)
    demo = load("1.0")
    assert "needs Demo 2.0 or later" in refusal(demo.scale, 3, 5)
    assert "needs Demo 2.0 or later" in refusal(demo.origin)


@pytest.mark.parametrize("number", [9, 40])
def test_a_number_that_the_release_does_not_declare_is_kept_and_taken_for_no_member(load, number):
    demo = load("2.0")
    unknown = demo.color_of(number)
    assert unknown.name == f"UNKNOWN_{number}"
    assert unknown not in list(demo.Color)
    demo.paint(pickle.loads(pickle.dumps(unknown)))
    assert demo.seen() == number


def test_a_library_newer_than_any_model_warns_once(load):
    demo = load("3.0", reports="4.1")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        demo.paint(demo.Color.GREEN)
        assert (demo.seen(), demo.fresh(), demo.raw.demoFresh()) == (3, 2, 2)
    assert [str(each.message) for each in caught] == [
        "Demo 4.1 is newer than any release that these bindings know; they treat it as 3.0"
    ]


@pytest.mark.filterwarnings("error")
@each_release
def test_a_known_library_does_not_warn(load, release):
    assert load(release).color_of(0) == 0


def test_between_two_models_only_what_they_agree_on_is_allowed(load):
    demo = load("1.0", reports="1.5")
    demo.paint(demo.Color.GRAY)
    assert demo.seen() == 2
    assert "1.0 and 2.0 differ in it" in refusal(demo.paint, demo.Color.GREEN)
    assert "the one loaded is Demo 1.5" in refusal(demo.fresh)
    assert demo.retired() == 1  # as this library exports it
    assert load("2.0", reports="1.5").fresh() == 2
    assert [demo.color_of(each).name for each in (1, 3)] == ["UNKNOWN_1", "UNKNOWN_3"]


def test_between_two_models_a_mask_is_not_read_by_either_numbering(load):
    demo = load("2.0", reports="1.5")
    assert not demo.style_of(2) & (demo.Style.WIDE | demo.Style.DASHED)


def test_a_library_older_than_any_model_has_only_the_raw_layer(load):
    demo = load("1.0", reports="0.9")
    expected = "demoPaint needs Demo 1.0 or later; the one loaded is Demo 0.9"
    assert refusal(demo.paint, demo.Color.RED) == expected
    assert demo.raw.demoPaint(0) == 0


@pytest.mark.filterwarnings("ignore:Demo 4.1 is newer")
@pytest.mark.parametrize(
    ("reports", "model"),
    [
        ("2.0", "2.0"),
        ("2.5", "2.0 or 3.0, the nearest; this library is not one of them"),
        ("4.1", "3.0, the nearest; this library is newer than any"),
        ("0.9", "none: older than 1.0, so only `raw` can be used"),
        ("nothing", "3.0, assumed"),
    ],
)
def test_a_bug_report_says_which_model_serves(load, reports, model):
    assert dict(describe(load("2.0", reports)._library.library))["model"] == model


def test_a_missing_symbol_affects_only_its_own_call(load):
    demo = load("1.0", reports="3.0")
    assert "needs a Demo that exports it" in refusal(demo.fresh)
    assert demo.color_of(0) is demo.Color.RED


def test_releases_that_report_one_version_are_told_apart_by_their_symbols(built, load, tmp_path):
    shutil.copytree(built.folder, tmp_path, dirs_exist_ok=True)
    twins = Demo(tmp_path)
    shutil.copy(built.spec, twins.spec)
    twins.store("2.0", shifting.header("2.0"), "--library-version", "1.0")
    for release in "1.0", "2.0":
        demo = load(release, reports="1.0", package=twins.package)
        demo.paint(demo.Color.GREEN)
        assert demo.seen() == GREEN[release]


def test_the_baseline_keeps_its_integers_when_an_older_release_is_adopted(demo):
    demo.write_spec("enums: {E: {type: E}}", "version: {baseline: '2.0'}")
    demo.store("2.0", "enum E { A, B };")
    assert "python-integer-changed" not in demo.store("1.0", "enum E { B, A };")
    demo.store("3.0", "enum E { C, B, A };")
    members = import_package(demo.package).E
    assert (members.A, members.B) == (0, 1)


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ((1, 2, 3), "a"),
        ((1, 2, 0), "a"),
        ((1, 2, 9), "a"),
        ((1, 1, 9), ""),
        ((1, 3, 0), "ab"),
        ((1, 4, 0), "ab"),
        ((1, 4, 2), "bc"),
        ((1, 4, 6), "c"),
        ((1, 10, 0), "c"),
        ((), "c"),
    ],
)
def test_the_models_that_a_version_may_be_like(version, expected):
    releases = {"a": (1, 2, 3), "b": (1, 4, 1), "c": (1, 4, 5)}
    assert possible_releases(releases, version) == list(expected)
