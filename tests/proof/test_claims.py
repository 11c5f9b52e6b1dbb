import pytest

from tests.proof.claims import corrected

GPU_REFERENCE, GPU_RAN = "reference on a GPU", "ran on a GPU"


@pytest.mark.parametrize(
    ("claimed", "shown", "gpu", "after_some_tests", "after_all_tests"),
    [
        (None, "ran", False, "ran", "ran"),
        ("ran", "reference", False, "reference", "reference"),
        ("reference", "ran", False, "reference", "ran"),
        ("ran", None, False, "ran", None),
        ("not run: why", "ran", False, "ran", "ran"),
        ("not run: why", None, False, "not run: why", "not run: why"),
        (GPU_RAN, None, False, GPU_RAN, GPU_RAN),
        (GPU_RAN, "ran", False, "ran", "ran"),
        (None, "reference", True, GPU_REFERENCE, GPU_REFERENCE),
        (GPU_REFERENCE, "ran", True, GPU_REFERENCE, GPU_RAN),
        (GPU_RAN, None, True, GPU_RAN, None),
        ("ran", "ran", True, "ran", "ran"),
        ("ran", None, True, "ran", "ran"),
    ],
)
def test_only_a_whole_run_lowers_a_claim(claimed, shown, gpu, after_some_tests, after_all_tests):
    claims, shown = ({"f": each} if each else {} for each in (claimed, shown))
    assert corrected(claims, shown, gpu=gpu, judged=set()).get("f") == after_some_tests
    assert corrected(claims, shown, gpu=gpu, judged={"f"}).get("f") == after_all_tests
