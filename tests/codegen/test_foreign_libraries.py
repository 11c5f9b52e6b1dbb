"""`draft`, then generation with no edit, on real libraries that rocbind does not ship."""

import ctypes
import zlib

import pytest

from rocbind.codegen import headers
from rocbind.codegen.problems import Problems
from rocbind.codegen.spec.load import load
from tests import rig
from tests.support import run_python

from . import foreign, probe
from .support import Project, import_package, succeed


def drafted(folder, name, header, library, *includes):
    """The folder of the generated package."""
    spec = folder / f"{name}.yaml"
    options = [word for each in includes for word in ("--headers", each)]
    spec.write_text(succeed("draft", header, "--name", name, "--library", library, *options))
    succeed("--spec", spec, "--headers", header.parent, *options, "--out", folder)
    return folder / name


def run_on_nvidia(folder, name, soname, code):
    """In a child, since these libraries start CUDA's runtime."""
    root = foreign.nvidia()
    drafted(folder, name, root / f"include/{name}.h", soname, rig.cublaslt().include)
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
    run_on_nvidia(tmp_path, "curand", "libcurand.so.10", code)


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
