"""The diff of real headers, against what is known to have changed between them."""

from collections import defaultdict

import pytest

from tests import rig
from tests.codegen.support import run

from .support import changes, from_debian, real_miopen
from .wheels import cublas_headers

LOADED_BY_OTHER_TESTS = ("12.8.4.1", "13.1.0.3", "13.11.0.59")


def names(prefix, words):
    return {prefix + each for each in words.split()}


def lt(words):
    return names("CUBLASLT_", words)


# For each step, some of what was added, how many enumerators in all, and all that broke.
CUBLASLT = {
    ("12.4.5.8", "12.8.4.1"): (
        names("CUBLASLT_MATMUL_DESC_", "A_SCALE_MODE B_SCALE_MODE C_SCALE_MODE D_SCALE_MODE")
        | names("CUBLASLT_MATMUL_DESC_", "EPILOGUE_AUX_SCALE_MODE D_OUT_SCALE_POINTER")
        | lt("MATMUL_DESC_D_OUT_SCALE_MODE MATMUL_STAGES_256xAUTO")
        | names("CUBLASLT_SEARCH_RESERVED_", "06 07 08 09")
        | {"cublasLtMatmulMatrixScale_t"},
        615,
        {"CUBLASLT_MATMUL_TILE_END": (36, 635), "CUBLASLT_MATMUL_STAGES_END": (37, 38)},
    ),
    ("12.8.4.1", "12.9.0.13"): (
        lt("MATRIX_LAYOUT_BATCH_MODE ALGO_CAP_POINTER_ARRAY_BATCH_SUPPORT")
        | lt("ALGO_CAP_FLOATING_POINT_EMULATION_SUPPORT")
        | names("CUBLASLT_MATMUL_MATRIX_SCALE_", "OUTER_VEC_32F VEC128_32F BLK128x128_32F")
        | {
            "cublasLtBatchMode_t",
            "cublasEmulationStrategy_t",
            "CUBLAS_COMPUTE_32F_EMULATED_16BFX9",
        },
        12,
        {"CUBLASLT_MATMUL_MATRIX_SCALE_END": (3, 6)},
    ),
    ("12.9.0.13", "13.0.0.19"): (
        set(),
        0,
        {
            "CUBLASLT_MATMUL_DESC_ATOMIC_SYNC_NUM_CHUNKS_D_ROWS": (27, None),
            "CUBLASLT_MATMUL_DESC_ATOMIC_SYNC_NUM_CHUNKS_D_COLS": (28, None),
            "CUBLASLT_MATMUL_DESC_ATOMIC_SYNC_IN_COUNTERS_POINTER": (29, None),
            "CUBLASLT_MATMUL_DESC_ATOMIC_SYNC_OUT_COUNTERS_POINTER": (30, None),
            "CUBLASLT_ALGO_CAP_ATOMIC_SYNC": (20, None),
        },
    ),
    ("13.0.0.19", "13.0.2.14"): (
        lt("MATMUL_STAGES_768xAUTO"),
        1,
        {"CUBLASLT_MATMUL_STAGES_END": (38, 39)},
    ),
    ("13.0.2.14", "13.1.0.3"): (
        names("cublasLtEmulationDesc", "Create Destroy GetAttribute SetAttribute Init_internal")
        | names("cublasLtEmulationDesc", "Init Opaque_t Attributes_t")
        | {"CUBLASLT_MATMUL_DESC_EMULATION_DESCRIPTOR", "CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT"},
        8,
        {},
    ),
    ("13.1.0.3", "13.2.0.9"): (
        names("cublasLtGroupedMatrixLayout", "Create Init_internal Init")
        | names("CUBLASLT_GROUPED_MATRIX_LAYOUT_", "ROWS_ARRAY COLS_ARRAY LD_ARRAY")
        | names("CUBLASLT_MATMUL_PREF_GROUPED_", "AVERAGE_REDUCTION_DIM DESC_D_AVERAGE_ROWS")
        | lt("BATCH_MODE_GROUPED MATMUL_DESC_ALPHA_BATCH_STRIDE MATMUL_DESC_BETA_BATCH_STRIDE")
        | lt("ALGO_CAP_POINTER_ARRAY_GROUPED_SUPPORT MATMUL_MATRIX_SCALE_PER_BATCH_SCALAR_32F")
        | {"cublasLtIntegerWidth_t"},
        15,
        {
            "CUBLASLT_MATMUL_MATRIX_SCALE_END": (6, 7),
            "cublasLtMatrixLayoutOpaque_t": (64, 112),
            "cublasLtMatrixLayoutOpaque_t.data": ("uint64_t [8]", "uint64_t [14]"),
            "cublasLtMatmulPreferenceOpaque_t": (64, 96),
            "cublasLtMatmulPreferenceOpaque_t.data": ("uint64_t [8]", "uint64_t [12]"),
        },
    ),
    ("13.2.0.9", "13.4.1.3"): (set(), 0, {}),
    ("13.4.1.3", "13.11.0.59"): (
        names("cublasLtMatmul", "AlgoGetHeuristicForStream AlgoCheckForStream")
        | lt("MATMUL_DESC_BATCH_INVARIANCE_FLAGS MATMUL_PREF_A_EQUALS_B")
        | names("CUBLASLT_MATMUL_MATRIX_SCALE_", "VEC16_UE5M3 VEC128_MN_K4_UE8M0")
        | names("CUBLASLT_MATMUL_MATRIX_SCALE_", "VEC32_MN_K4_UE8M0 RESERVED")
        | {"cublasLtMatmulBatchInvarianceFlags_t"},
        24,
        {"CUBLASLT_MATMUL_TILE_END": (635, 646), "CUBLASLT_MATMUL_MATRIX_SCALE_END": (7, 14)},
    ),
}

# The stored model that each wheel's header must equal.
CUBLASLT_MODELS = {
    "12.8.4.1": "12.8.3",
    "12.9.0.13": "12.9.0",
    "13.0.0.19": "13.0.0",
    "13.0.2.14": "13.0.2",
    "13.1.0.3": "13.1.0",
    "13.2.0.9": "13.2.0",
    "13.11.0.59": "13.11.0",
}


def include(version):
    loaded = version in LOADED_BY_OTHER_TESTS
    return rig.cublaslt(version).include if loaded else cublas_headers(version)


def diff(library, old, new, *options):
    return run("diff", "--lib", library, "--old", old, "--new", new, "--format", "json", *options)


@pytest.mark.parametrize("step", CUBLASLT, ids="-".join)
def test_cublaslt(step):
    some_added, enumerators_added, broken = CUBLASLT[step]
    outcome = diff("cublaslt", *map(include, step), "--headers", rig.cublaslt().include)
    found = changes(outcome)
    assert some_added <= {each["name"] for each in found if each["rule"].endswith("-added")}
    assert sum(each["rule"] == "enumerator-added" for each in found) == enumerators_added
    assert broken == {
        ".".join(filter(None, (each["name"], each["part"]))): (each["old"], each["new"])
        for each in found
        if each["severity"] != "compatible"
    }
    assert outcome.status == (3 if broken else 1 if some_added else 0)


@pytest.mark.parametrize("version", CUBLASLT_MODELS)
def test_a_stored_model_of_cublaslt_is_its_header(version):
    cuda = "--headers", rig.cublaslt().include
    assert changes(diff("cublaslt", CUBLASLT_MODELS[version], include(version), *cuda)) == []


def test_miopen():
    outcome = diff("miopen", real_miopen("6.4.3").include, real_miopen("7.2.4").include)
    found = defaultdict(set)
    for each in changes(outcome):
        found[each["rule"]].add(each["name"].removeprefix("miopen"))
    assert outcome.status == 3
    assert found == {
        "enumerator-renamed": {"Float8", "BFloat8"},
        "left-beta": {"Float8_fnuz", "BFloat8_fnuz"},
        "function-added": {"ExecuteFusionPlan_v2", "SetTuningPolicy", "GetTuningPolicy"}
        | {"LayerNormBackward", "GetLayerNormBackwardWorkspaceSize"}
        | names("BatchNorm", "ForwardTrainingActivation ForwardInferenceActivation")
        | {"BatchNormBackwardActivation"},
        "enum-added": {"TuningPolicy_t"},
        "enumerator-added": names("TuningPolicy", "None DbUpdate Search SearchDbUpdate DbClean")
        | names("ConvolutionFindMode", "TrustVerify TrustVerifyFull")
        | {"ActivationCLAMP"},
    }
    renamed = next(each for each in changes(outcome) if each["name"] == "miopenFloat8")
    assert (renamed["new"], renamed["python"]) == ("miopenFloat8_fnuz", ["miopen.DataType.FLOAT8"])


@pytest.mark.parametrize("release", rig.MIOPEN_RELEASES)
def test_a_stored_model_of_miopen_is_its_header_with_nothing_beside_it(release, tmp_path):
    alone = tmp_path / "miopen.h"
    alone.write_bytes((real_miopen(release).include / "miopen/miopen.h").read_bytes())
    assert changes(diff("miopen", release, alone)) == []


@pytest.mark.parametrize("release", rig.HIPBLASLT_RELEASES)
def test_a_stored_model_of_hipblaslt_is_its_header(release):
    assert changes(diff("hipblaslt", release, from_debian(rig.hipblaslt, release).include)) == []
