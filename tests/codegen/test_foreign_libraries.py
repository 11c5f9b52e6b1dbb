"""`draft`, then generation with no edit, on real libraries that rocbind does not ship."""

import ctypes
import re
import zlib

import pytest
import yaml

from rocbind.codegen import headers
from rocbind.codegen.problems import Problems
from rocbind.codegen.spec.load import load
from rocbind.runtime.native.library import Function
from tests import rig
from tests.releases.support import real_miopen
from tests.support import CHECKOUT, run_python

from . import foreign, probe
from .support import Project, import_package, succeed


def drafted(folder, name, header, library, *includes, answer=str):
    """The folder of the generated package."""
    spec = folder / f"{name}.yaml"
    options = [word for each in includes for word in ("--headers", each)]
    spec.write_text(
        answer(succeed("draft", header, "--name", name, "--library", library, *options))
    )
    succeed("--spec", spec, "--headers", header.parent, *options, "--out", folder)
    return folder / name


def run_on_nvidia(folder, name, soname, code, answer=str):
    """In a child, since these libraries start CUDA's runtime."""
    root = foreign.nvidia()
    drafted(folder, name, root / f"include/{name}.h", soname, rig.cublaslt().include, answer=answer)
    library = {f"ROCBIND_{name.upper()}_LIBRARY": str(root / "lib" / soname)}
    result = run_python(code, PYTHONPATH=str(folder), **library)
    assert (result.returncode, result.stderr) == (0, "")


def test_cusparse_descriptors_round_trip(tmp_path):
    code = """
        import cusparse as c, pytest, rocbind

        assert c.get_property(c.LibraryPropertyType.MAJOR_VERSION) == 12
        with c.MatDescr() as matrix, c.SpSVDescr(), c.SpGEMMDescr():
            for name, values in [
                ("type", c.MatrixType), ("fill_mode", c.FillMode),
                ("diag_type", c.DiagType), ("index_base", c.IndexBase),
            ]:
                for value in values:
                    getattr(matrix, f"set_{name}")(value)
                    assert getattr(matrix, f"get_{name}")() is value
            pytest.raises(TypeError, matrix.set_type, c.FillMode.UPPER)
        pytest.raises(rocbind.StateError, matrix.get_type)
        failure = pytest.raises(rocbind.StatusError, c.logger_set_level, -1).value
        assert failure.status is c.Status.INVALID_VALUE and "invalid value" in str(failure)
        """
    run_on_nvidia(tmp_path, "cusparse", "libcusparse.so.12", code)


def test_a_curand_generator_takes_its_settings(tmp_path):
    code = """
        import ctypes, curand as c, pytest, rocbind

        def numbers(seed, offset):
            with c.Generator.create_host(c.RngType.PSEUDO_MRG32K3A) as generator:
                generator.set_pseudo_random_seed(seed)
                generator.set_offset(offset)
                values = (ctypes.c_uint * 8)()
                assert c.raw.curandGenerate(generator.as_raw(), values, 8) == 0
                with pytest.raises(rocbind.StatusError) as failure:
                    generator.set_quasi_random_dimensions(2)
                assert failure.value.status is c.Status.TYPE_ERROR
            return list(values)

        assert numbers(7, 0) == numbers(7, 0) != numbers(8, 0)
        assert numbers(7, 3)[:5] == numbers(7, 0)[3:]
        assert c.get_version() == 10405
        """

    def answer(draft):
        """Both of its creators give an ordinary generator."""
        methods = ["curandSetPseudoRandomGeneratorSeed", "curandSetGeneratorOffset"]
        methods += ["curandSetQuasiRandomGeneratorDimensions"]
        lifetime = {"create": "curandCreateGenerator", "destroy": "curandDestroyGenerator"}
        entries = {"curandCreateGeneratorHost": {"effect": "create"}, "|".join(methods): {}}
        generator = {"type": "curandGenerator_t", **lifetime, "methods": entries}
        assert "does each creator give a new object" in draft
        return yaml.safe_dump(yaml.safe_load(draft) | {"classes": {"Generator": generator}})

    run_on_nvidia(tmp_path, "curand", "libcurand.so.10", code, answer)


@pytest.fixture
def complete(tmp_path):
    """Binds one of Debian's libraries, and compares its raw layer with GCC's view."""

    def complete(header_name, soname):
        root = foreign.sqlite_and_zlib()
        header, flags = root / "usr/include" / header_name, [f"-I{root}/usr/include"]
        library = next(root.rglob(soname))
        package = import_package(drafted(tmp_path, "demo", header, library))
        spec = load(tmp_path / "demo.yaml", Problems())
        model = headers.read(spec, headers.require(spec, [str(header.parent)])).model
        project = Project(tmp_path)
        project.package = tmp_path / "demo"
        skipped = project.skipped()
        counts = probe.assert_equals_compiler(
            package.raw, model, header, tmp_path, flags, skipped=skipped
        )
        functions, macros = probe.declared(header, flags)
        assert {each for each in functions | macros if not hasattr(package.raw, each)} <= {*skipped}
        assert not skipped.keys() & model.record
        assert all(hasattr(package.raw, each) for each in model.function)
        return package, counts

    return complete


def test_sqlite(complete):
    sqlite, counts = complete("sqlite3.h", "libsqlite3.so.0")
    assert counts["offset"] > 150
    assert counts["macro"] > 400
    raw, database, rows = sqlite.raw, ctypes.c_void_p(), []

    @raw.sqlite3_callback
    def collect(context, count, values, names):
        rows.append([ctypes.string_at(each) for each in values[:count]])
        return 0

    assert raw.sqlite3_open(b":memory:", ctypes.byref(database)) == raw.SQLITE_OK
    assert raw.sqlite3_exec(database, b"select 6 * 7, 'x'", collect, None, None) == raw.SQLITE_OK
    assert raw.sqlite3_close(database) == raw.SQLITE_OK
    assert rows == [[b"42", b"x"]]
    assert sqlite.errstr(raw.SQLITE_NOMEM) == "out of memory"


def test_zlib(complete):
    package, counts = complete("zlib.h", "libz.so.1")
    assert counts["offset"] > 25
    raw, text = package.raw, b"bindings " * 50
    given, room = (raw.Bytef * len(text))(*text), (raw.Bytef * package.compress_bound(len(text)))()
    stream = raw.z_stream(next_in=given, avail_in=len(given), next_out=room, avail_out=len(room))
    version = raw.ZLIB_VERSION.encode()
    assert raw.deflateInit_(stream, raw.Z_BEST_SPEED, version, ctypes.sizeof(stream)) == raw.Z_OK
    assert raw.deflate(stream, raw.Z_FINISH) == raw.Z_STREAM_END
    assert raw.deflateEnd(stream) == raw.Z_OK
    assert zlib.decompress(bytes(room)[: stream.total_out]) == text


def wrapped(package):
    report = (package / "coverage.md").read_text().replace("\\", "")
    return re.findall(r"^\| (\w+) \|", report.split("## Functions, ")[1], re.MULTILINE)[1:]


def test_cudnn_unedited(tmp_path):
    header = foreign.cudnn_headers() / "cudnn.h"
    package = drafted(tmp_path, "cudnn", header, "libcudnn.so.9", rig.cublaslt().include)
    names, draft = wrapped(package), (tmp_path / "cudnn.yaml").read_text()
    assert len(names) >= 110
    assert all(each.startswith("cudnn") for each in names)
    assert {"cudnnSetTensorNdDescriptor", "cudnnGetConvolutionForwardWorkspaceSize"} <= set(names)
    assert not {"cudnnConvolutionForward", "cudnnBackendExecute"} & set(names)
    for proposed in "platform: cuda", "descriptor: '{}Desc'", "named: [alpha], means: {scalar:":
        assert proposed in draft
    assert "named: [handle]" not in draft
    assert import_package(package).TensorDescriptor.set_nd


def test_rocblas_with_a_page_of_answers(tmp_path):
    text = (CHECKOUT / "examples/specs/rocblas-answers.yaml").read_text()
    assert len(text.splitlines()) <= 100

    def answer(draft):
        assert len(draft.splitlines()) < 1000
        spec, answers = yaml.safe_load(draft), yaml.safe_load(text)
        spec["library"]["conventions"]["parameters"] += answers["rules"]
        spec["functions"] |= answers["functions"]
        return yaml.safe_dump(spec | {"raw_only": answers["raw_only"]}, sort_keys=False)

    header, hip = foreign.rocblas_headers() / "rocblas/rocblas.h", real_miopen("7.2.4").include
    package = drafted(
        tmp_path, "rocblas", header, "librocblas.so", header.parents[1], hip, answer=answer
    )
    functions = [e for e in vars(import_package(package).raw).values() if isinstance(e, Function)]
    assert len(wrapped(package)) > len(functions) / 2 > 600


# Each call in a process of its own, with each of some numbers, on new objects that are then closed.
EVERY_CALL = """
import gc, importlib, itertools, json, os, signal
import rocbind
demo = importlib.import_module("demo")
interface = json.load(open(os.path.join(demo.__path__[0], "interface.json")))
def call(name, parameters, number):
    target = demo
    for part in name.removesuffix(".__init__").split("."):
        target = getattr(target, part)
    make = lambda e: getattr(demo, e["class"])() if e["kind"] == "object" else number
    target(*map(make, parameters.values()))
    gc.collect()
for (name, entry), number in itertools.product(interface.items(), (0, 1, 2, 5, -1, 100)):
    if not (child := os.fork()):
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.alarm(1)  # which wakes sqlite3_sleep
        try:
            call(name, entry["parameters"], number)
        except (rocbind.StatusError, rocbind.UnsupportedError, ValueError, OverflowError):
            pass
        os._exit(0)
    print(name, os.waitpid(child, 0)[1])
"""


@pytest.mark.parametrize(
    ("header", "soname"),
    [
        ("sqlite3.h", "libsqlite3.so.0"),
        ("archive.h", "libarchive.so.13"),
        ("archive_entry.h", "libarchive.so.13"),
    ],
)
def test_no_call_of_a_draft_crashes(tmp_path, header, soname):
    root = foreign.sqlite_and_zlib() if "sqlite" in header else foreign.libarchive()
    library = next(root.rglob(soname))
    drafted(tmp_path, "demo", root / "usr/include" / header, library)
    search = f"{library.parent}:{root}/lib/{library.parent.name}"
    child = run_python(EVERY_CALL, PYTHONPATH=str(tmp_path), LD_LIBRARY_PATH=search)
    outcomes = [line.split() for line in child.stdout.splitlines()]
    assert (child.stderr, len(outcomes) >= 6 * 8) == ("", True)
    assert [name for name, status in outcomes if status != "0"] == []
