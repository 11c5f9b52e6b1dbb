"""Reading and writing the results of tuning. test_gpu_tuning.py uses them."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from rocbind import linalg
from tests.cublaslt.support import loaded_version


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my tuning.json"


def result(**changes):
    version = ".".join(map(str, loaded_version()))
    fields = {"library": "cuBLASLt", "version": version, "device": "d", "problem": "p"}
    return fields | {"algorithm": "0123"} | changes


def text(*results, format=1):
    return json.dumps({"format": format, "results": results}, indent=1)


def test_results_for_other_devices_survive_a_round_trip(path):
    path.write_text(text(result(), result(device="e")))
    assert linalg.load_tuning(path) == 2
    path.unlink()
    linalg.save_tuning(path)
    assert json.loads(path.read_text())["results"] == [result(), result(device="e")]
    assert list(path.parent.iterdir()) == [path]


def test_a_bom_and_crlf_change_nothing(path):
    path.write_text(text(result()), "utf-8-sig", newline="\r\n")
    assert linalg.load_tuning(path) == 1


def test_results_for_another_version_are_ignored_with_a_warning(path):
    path.write_text(text(result(), result(version="11.0.0")))
    with pytest.warns(UserWarning, match=r"cuBLASLt 11\.0\.0, which is not loaded"):
        assert linalg.load_tuning(path) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "Expecting value"),
        (text(result())[:-30], "line"),
        ("[]", "list"),
        ("[" * 100_000, "recursion"),
        (text(format=2), "it has format 2"),
        (text({"library": "cuBLASLt"}), "it lacks 'version'"),
    ],
    ids=["empty", "cut", "list", "nested", "later", "partial"],
)
def test_a_damaged_file_is_ignored_with_a_warning(path, content, cause):
    path.write_text(content)
    with pytest.warns(UserWarning, match=f"my tuning.json.*{cause}"):
        assert linalg.load_tuning(path) == 0


def test_a_missing_file_raises(path):
    with pytest.raises(FileNotFoundError):
        linalg.load_tuning(path)


def test_threads_that_save_at_once_leave_a_whole_file(path):
    path.write_text(text(*(result(problem=str(index)) for index in range(300))))
    linalg.load_tuning(path)

    def save_and_read(_):
        linalg.save_tuning(path)
        return len(json.loads(path.read_text())["results"])

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(save_and_read, range(64))) == {300}
    assert list(path.parent.iterdir()) == [path]
