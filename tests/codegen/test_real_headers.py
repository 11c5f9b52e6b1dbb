"""The committed raw layers, against the compiler and the vendors' own headers."""

import ctypes
from importlib import import_module

import pytest

from rocbind.codegen import headers
from rocbind.codegen.generate import shipped_specs
from rocbind.codegen.headers.parse import system_headers
from rocbind.codegen.model import releases
from rocbind.codegen.problems import Problems
from rocbind.codegen.spec.load import load
from tests import rig
from tests.rig.regeneration import include_folders

from . import foreign, probe

FLAGS = {"miopen": ["-D__HIP_PLATFORM_AMD__", "-DMIOPEN_BETA_API=1"], "cublaslt": []}


class RealHeader:
    def __init__(self, name, scratch):
        try:
            release = rig.miopen(rig.MIOPEN_RELEASES[0]) if name == "miopen" else rig.cublaslt()
        except rig.ReleaseGone as gone:
            pytest.skip(str(gone))
        spec = load(shipped_specs()[name], Problems())
        found = headers.require(spec, [str(release.include)])
        self.path, self.language = found.header, spec.library.header.language
        self.model = headers.read(spec, found).model
        self.raw = import_module(f"rocbind.{name}.raw")
        # cuda_fp16.h includes this, from a package that only device code needs.
        (scratch / "nv").mkdir()
        (scratch / "nv/target").touch()
        self.flags = [f"-I{release.include}", f"-I{scratch}", *FLAGS[name]]


@pytest.fixture(scope="module", params=FLAGS)
def real(request, tmp_path_factory):
    return RealHeader(request.param, tmp_path_factory.mktemp("include"))


def test_sizes_offsets_and_values_are_the_compilers(real, tmp_path):
    counts = probe.assert_equals_compiler(
        real.raw, real.model, real.path, tmp_path, real.flags, real.language
    )
    assert counts["enumerator"] > 200
    assert counts["offset"] >= 10
    assert counts["macro"] >= 1


def test_nothing_that_the_compiler_sees_is_dropped(real):
    functions, macros = probe.declared(real.path, real.flags, real.language)
    assert (functions, macros) == (set(real.model.function), set(real.model.macro))
    for function in real.model.functions:
        if function.linkage == "c":
            assert len(getattr(real.raw, function.name).argtypes) == len(function.parameters)


def test_beta_functions_are_those_that_the_compiler_sees_only_with_the_macro(tmp_path):
    real = RealHeader("miopen", tmp_path)
    stable, _ = probe.declared(real.path, real.flags[:-1], real.language)
    beta = {each.name for each in real.model.functions if each.beta}
    assert "miopenLayerNormForward" in beta
    assert beta == set(real.model.function) - stable


def test_an_anonymous_union_of_miopen_is_reached_through_its_struct():
    from rocbind.miopen import raw

    result = raw.miopenConvAlgoPerf_t()
    result.fwd_algo = 3
    assert (ctypes.sizeof(result), result.bwd_data_algo) == (16, 3)


@pytest.mark.parametrize("name", shipped_specs())
def test_the_shipped_models_are_the_same_with_another_c_library(name, monkeypatch):
    own = [each for each in system_headers.folders("c") if "/lib/" in each]
    monkeypatch.setattr(system_headers, "folders", lambda _: (str(foreign.other_c_library()), *own))
    spec = load(shipped_specs()[name], Problems())
    try:
        include = include_folders()[name]
    except rig.ReleaseGone as gone:
        pytest.skip(str(gone))
    model = headers.read(spec, headers.require(spec, [str(include)])).model
    assert model == releases.stored(spec.models)[-1].model
