"""The rig's cache, and how tests/run divides and counts the tests. Nothing here downloads."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests import rig
from tests.rig import cache, debian, passes, selection


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCBIND_RIG_CACHE", str(tmp_path / "a cache"))


def test_an_interrupted_entry_is_filled_again(empty_cache):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.entry("thing", interrupted)
    folder = cache.entry("thing", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_an_entry_is_filled_once(empty_cache):
    fills = []

    def fill(folder):
        fills.append(folder)
        time.sleep(0.05)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(cache.entry, ["thing"] * 4, [fill] * 4))
    assert len(fills) == 1


def test_a_cache_path_that_the_loader_would_split_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCBIND_RIG_CACHE", str(tmp_path / "a:b"))
    with pytest.raises(rig.RigError, match="ROCBIND_RIG_CACHE"):
        cache.root()


def test_a_release_that_debian_has_replaced_is_named(empty_cache, monkeypatch):
    def offers(suite, name):
        return [debian.Package(suite, name, "7.2.40+dfsg-1", "libs", "")]

    monkeypatch.setattr(debian.Suite, "offers", offers)
    with pytest.raises(rig.ReleaseGone, match=r"MIOpen 7\.2\.4: libmiopen1 is 7\.2\.40"):
        rig.miopen("7.2.4")


def test_a_broken_mirror_is_not_a_release_gone(empty_cache, tmp_path, monkeypatch):
    monkeypatch.setenv("ROCBIND_RIG_MIRROR", (tmp_path / "no-mirror").as_uri())
    with pytest.raises(rig.RigError) as raised:
        rig.miopen("7.2.4")
    assert not isinstance(raised.value, rig.ReleaseGone)


@pytest.mark.parametrize(
    ("arguments", "main", "miopen", "options"),
    [
        ("", "tests", "tests/miopen", ""),
        ("-k tests -x", "tests", "tests/miopen", "-k tests -x"),
        ("-x tests/test_a.py", "tests/test_a.py", "", "-x"),
        ("tests/miopen/test_b.py::test[1]", "", "tests/miopen/test_b.py::test[1]", ""),
        ("test_a.py miopen", "tests/test_a.py", "tests/miopen", ""),
        ("--ignore test_a.py", "tests", "tests/miopen", "--ignore test_a.py"),
    ],
)
def test_paths_go_to_their_own_pass(tmp_path, monkeypatch, arguments, main, miopen, options):
    (tmp_path / "tests/miopen").mkdir(parents=True)
    (tmp_path / "tests/test_a.py").touch()
    (tmp_path / "tests/miopen/test_b.py").touch()
    monkeypatch.setattr(selection, "CHECKOUT", tmp_path)
    monkeypatch.setattr(selection, "TESTS", tmp_path / "tests")
    monkeypatch.chdir(tmp_path / "tests")
    assert selection.select(arguments.split()) == selection.Selection(
        options.split(),
        [f"{tmp_path}/{target}" for target in main.split()],
        {"miopen": [f"{tmp_path}/{miopen}"]} if miopen else {},
    )


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("tests/cublaslt", [f"cublaslt-{each}" for each in rig.CUBLASLT_VERSIONS]),
        ("tests/hipblaslt", [f"hipblaslt-{each}" for each in rig.HIPBLASLT_RELEASES]),
        ("--pass *-7.2.4 -x", ["miopen-7.2.4", "hipblaslt-7.2.4"]),
        ("--pass main", ["main"]),
    ],
)
def test_each_release_has_a_pass_that_can_be_chosen(tmp_path, monkeypatch, arguments, names):
    for library in selection.LIBRARIES:
        monkeypatch.setattr(passes, library, lambda _: SimpleNamespace(python="", library=""))
    monkeypatch.setattr(passes, "AMD_GPU_DRIVER", tmp_path / "kfd")
    planned = passes.plan(selection.select(arguments.split()))
    assert [each.name for each in planned] == names
    assert "--pass" not in planned[0].arguments


PASSES = "def test(): pass"
SKIPS = "import pytest\ndef test(): pytest.skip()"
FAILS = "def test(): assert False"
DIES = "import os\ndef test(): os._exit(139)"
SELECTS_NOTHING = ""


@pytest.mark.parametrize(
    ("modules", "status", "last_line"),
    [
        ([PASSES, SKIPS, SELECTS_NOTHING], 0, "1 passed, 0 failed, 1 skipped"),
        ([FAILS, DIES, PASSES], 1, "1 passed, 2 failed, 0 skipped"),
        ([SELECTS_NOTHING], 5, "0 passed, 0 failed, 0 skipped"),
    ],
)
def test_passes_are_summed(tmp_path, monkeypatch, capfd, modules, status, last_line):
    planned = []
    for number, text in enumerate(modules):
        (tmp_path / f"test_{number}.py").write_text(text)
        planned.append(passes.Pass(f"pass-{number}", sys.executable, [f"test_{number}.py"]))
    monkeypatch.setattr(passes, "CHECKOUT", tmp_path)
    monkeypatch.setattr(passes, "plan", lambda selection: planned)
    assert passes.run_tests([]) == status
    assert capfd.readouterr().out.splitlines()[-1] == last_line


def test_a_gone_release_is_skipped_unless_all_are(tmp_path, monkeypatch):
    def miopen(release):
        if release in gone:
            raise rig.ReleaseGone("MIOpen", release, "replaced")
        return type("Release", (), {"python": sys.executable})

    monkeypatch.setattr(passes, "miopen", miopen)
    monkeypatch.setattr(passes, "AMD_GPU_DRIVER", tmp_path / "kfd")
    only_miopen = selection.Selection(library_targets={"miopen": ["tests/miopen"]})

    gone = rig.MIOPEN_RELEASES[1:]
    assert [each.name for each in passes.plan(only_miopen)] == [f"miopen-{rig.MIOPEN_RELEASES[0]}"]
    gone = rig.MIOPEN_RELEASES
    with pytest.raises(rig.RigError, match="none"):
        passes.plan(only_miopen)
    (tmp_path / "kfd").touch()
    assert [each.name for each in passes.plan(only_miopen)] == ["miopen-installed"]
