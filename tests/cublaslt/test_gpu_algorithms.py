"""Heuristics, algorithms and their capabilities, which all need a handle."""

import copy
import ctypes

import pytest

from rocbind import StatusError, UnsupportedError, cublaslt
from rocbind.cublaslt import ComputeType, DataType, MatmulAlgoCapAttribute, raw
from rocbind.device import cuda

from .support import (
    assert_computed,
    current_members,
    descriptor,
    loaded_version,
    random,
    unwritten,
    with_attributes,
)

pytestmark = pytest.mark.gpu

HALF_TYPES = (ComputeType.COMPUTE_32F, DataType.R_32F, *[DataType.R_16F] * 4)


@pytest.fixture
def problem(rng):
    """Long sums, which the library likes to split with the help of a workspace."""
    a, x = random(rng, (64, 8192), "float16", "col")
    b, y = random(rng, (8192, 32), "float16", "col")
    d = unwritten((64, 32), "float16", "col")
    return (descriptor(), a, b, d, d), x @ y


def preference(**attributes):
    return with_attributes(cublaslt.MatmulPreference(), max_workspace_bytes=1 << 25, **attributes)


def test_every_algorithm_found_gives_the_product_in_its_own_workspace(handle, problem):
    arguments, product = problem
    found = cublaslt.matmul_algo_get_heuristic(handle, *arguments, preference(), count=6)
    assert 2 <= len(found) <= 6
    for each in found:
        assert each.state == cublaslt.Status.SUCCESS
        needs = cublaslt.matmul_algo_check(handle, *arguments, each.algo)
        assert needs.workspace_size <= each.workspace_size
        for workspace in None, cuda.empty(needs.workspace_size, "uint8"):
            d = unwritten(product.shape, "float16", "col")
            cublaslt.matmul(handle, *arguments[:3], None, d, algo=each.algo, workspace=workspace)
            assert_computed(d, product)


def test_a_short_or_misaligned_workspace_is_refused(handle, problem):
    import cupy

    arguments, _ = problem
    found = cublaslt.matmul_algo_get_heuristic(handle, *arguments, preference())
    algo = max(found, key=lambda each: each.workspace_size).algo
    size = cublaslt.matmul_algo_check(handle, *arguments, algo).workspace_size
    memory = cupy.empty(size + 256, "uint8")
    with pytest.raises(ValueError, match=f"workspace must have at least {size} bytes"):
        cublaslt.matmul(handle, *arguments, algo=algo, workspace=memory[: size - 1])
    with pytest.raises(ValueError, match="workspace must be aligned to 256"):
        cublaslt.matmul(handle, *arguments, algo=algo, workspace=memory[16:])


def test_a_misaligned_matrix_needs_an_algorithm_found_for_it(handle, rng):
    (whole, x), (b, y) = (random(rng, (128, 128), "float16", library="cupy") for _ in range(2))
    a, b, d = whole[:, 1:65], b[:64], unwritten((128, 128), "float16")
    arguments = handle, descriptor(), a, b, d, d
    aligned = cublaslt.matmul_algo_get_heuristic(*arguments, preference())[0]
    with pytest.raises(ValueError, match="aligned as algo needs"):
        cublaslt.matmul(*arguments, algo=aligned.algo)
    for each in cublaslt.matmul_algo_get_heuristic(*arguments, preference(min_alignment_a_bytes=2)):
        cublaslt.matmul(*arguments, algo=each.algo)
        assert_computed(d, x[:, 1:65] @ y[:64])


def test_c_may_be_left_out_of_a_search(handle, problem):
    (desc, a, b, c, d), _ = problem
    best = cublaslt.matmul_algo_get_heuristic(handle, desc, a, b, c, d, preference())[0]
    assert cublaslt.matmul_algo_get_heuristic(handle, desc, a, b, None, d, preference())[0] == best
    needs = cublaslt.matmul_algo_check(handle, desc, a, b, None, d, best.algo)
    assert needs == cublaslt.matmul_algo_check(handle, desc, a, b, c, d, best.algo)


def test_an_algorithm_can_be_rebuilt_from_its_settings(handle, problem):
    arguments, product = problem
    found = cublaslt.matmul_algo_get_heuristic(handle, *arguments, preference())[0].algo
    assert found.id in cublaslt.matmul_algo_get_ids(handle, *HALF_TYPES)
    algo = cublaslt.MatmulAlgo(handle, *HALF_TYPES, found.id)
    for key in set(cublaslt.MatmulAlgoConfigAttribute) - {cublaslt.MatmulAlgoConfigAttribute.ID}:
        algo.set_attribute(key, found.get_attribute(key))
    cublaslt.matmul(handle, *arguments, algo=algo)
    assert_computed(arguments[-1], product)


def test_settings_that_an_algorithm_lacks_are_a_status_error(handle, problem):
    arguments, _ = problem
    found = cublaslt.matmul_algo_get_heuristic(handle, *arguments, preference())[0].algo
    spoiled = with_attributes(copy.copy(found), tile_id=cublaslt.MatmulTile.TILE_8X8)
    assert spoiled != found
    with pytest.raises(StatusError, match="cublasLtMatmulAlgoCheck"):
        cublaslt.matmul(handle, *arguments, algo=spoiled)
    with pytest.raises(StatusError, match="cublasLtMatmulAlgoInit"):
        cublaslt.MatmulAlgo(handle, *HALF_TYPES, 123456)


@pytest.mark.parametrize("key", current_members(MatmulAlgoCapAttribute), ids=lambda key: key.name)
def test_each_capability_has_the_size_that_the_library_reports(handle, key):
    for number in cublaslt.matmul_algo_get_ids(handle, *HALF_TYPES):
        algo, size = cublaslt.MatmulAlgo(handle, *HALF_TYPES, number), ctypes.c_size_t()
        if key.name == "POINTER_ARRAY_GROUPED_SUPPORT" and loaded_version() < (13, 2):
            with pytest.raises(UnsupportedError, match=r"13\.2\.0"):
                algo.get_attribute(key)
            continue
        raw.cublasLtMatmulAlgoCapGetAttribute.check(algo, key, None, 0, ctypes.byref(size))
        value = algo.get_attribute(key)
        item_size = ctypes.sizeof(getattr(cublaslt.MatmulAlgo, key.name.lower()).kind.ctype)
        assert size.value == item_size * (len(value) if isinstance(value, tuple) else 1)


def test_capabilities_cover_the_settings_that_were_found(handle, problem):
    for each in cublaslt.matmul_algo_get_heuristic(handle, *problem[0], preference()):
        algo = each.algo
        assert algo.tile_id in (algo.tile_ids or [cublaslt.MatmulTile.UNDEFINED])
        assert algo.stages_id in (algo.stages_ids or [cublaslt.MatmulStages.UNDEFINED])
        assert cublaslt.PointerModeMask.HOST in algo.pointer_mode_mask
        assert cublaslt.NumericalImplFlags.ACCUMULATOR_32F in algo.numerical_impl_flags


def test_searches_for_a_stream(handle, problem):
    arguments, stream = problem[0], cuda.Stream()
    best = cublaslt.matmul_algo_get_heuristic(handle, *arguments, preference())[0]
    for function, last in (
        (cublaslt.matmul_algo_get_heuristic_for_stream, preference()),
        (cublaslt.matmul_algo_check_for_stream, best.algo),
    ):
        if loaded_version() < (13, 5, 1):
            with pytest.raises(UnsupportedError, match=r"13\.5\.1"):
                function(handle, *arguments, last, stream)
        else:
            assert function(handle, *arguments, last, stream)
