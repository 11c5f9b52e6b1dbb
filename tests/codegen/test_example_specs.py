"""The specs in examples/specs, on Debian's builds of their libraries."""

import gc
import weakref

import numpy as np
import pytest

import rocbind
from tests.support import CHECKOUT

from . import foreign
from .support import import_package, succeed


@pytest.fixture
def bind(tmp_path, monkeypatch):
    def bind(name, soname, root):
        spec = CHECKOUT / f"examples/specs/{name}.yaml"
        assert len(spec.read_text().splitlines()) < 100
        succeed("--spec", spec, "--headers", root / "usr/include", "--out", tmp_path)
        monkeypatch.setenv(f"ROCBIND_{name.upper()}_LIBRARY", str(next(root.rglob(soname))))
        return import_package(tmp_path / name)

    return bind


def test_a_round_trip_through_zstd(bind):
    zstd = bind("zstd", "libzstd.so.1", foreign.from_debian("libzstd1", "libzstd-dev"))
    values = np.arange(100_000.0).reshape(100, -1)
    frame, restored = zstd.compress(values, level=5), np.empty_like(values)
    assert len(frame) < values.nbytes / 2
    assert zstd.get_frame_content_size(frame) == zstd.decompress(restored, frame) == values.nbytes
    assert (restored == values).all()
    assert zstd.decompress(bytearray(), zstd.compress(b"")) == 0
    with pytest.raises(rocbind.StatusError, match="Destination buffer is too small"):
        zstd.decompress(bytearray(10), frame)
    with pytest.raises(rocbind.StatusError, match="this is no frame"):
        zstd.get_frame_content_size(b"plain text, and long enough")


def test_a_plan_of_fftw_equals_numpy(bind):
    fftw = bind("fftw", "libfftw3.so.3", foreign.from_debian("libfftw3-double3", "libfftw3-dev"))
    source, target, rng = np.empty(360, complex), np.empty(360, complex), np.random.default_rng(0)
    with fftw.Plan(source, target) as plan:
        for _ in range(2):
            source[:] = rng.normal(size=360) + 1j * rng.normal(size=360)
            plan.execute()
            np.testing.assert_allclose(target, np.fft.fft(source))
    fftw.Plan(target, target, sign=fftw.raw.FFTW_BACKWARD).execute()
    np.testing.assert_allclose(target / 360, source)

    real, half = rng.normal(size=9), np.empty(5, complex)
    plan, expected, is_alive = fftw.Plan.of_real(real, half), np.fft.rfft(real), weakref.ref(real)
    del real
    gc.collect()
    plan.execute()
    np.testing.assert_allclose(half, expected)
    assert is_alive() is not None
    plan.close()
    assert is_alive() is None


def test_a_query_of_sqlite_with_text_and_a_blob(bind):
    sqlite = bind("sqlite", "libsqlite3.so.0", foreign.sqlite_and_zlib())
    database = sqlite.Database(":memory:")
    database.execute("create table files (name, content, size)")
    with sqlite.Statement(database, "insert into files values (?, ?, ?)") as insert:
        insert.bind_text(1, "naïve")
        insert.bind_blob(2, b"a\0b")
        insert.bind_int64(3, 2**40)
        assert insert.step() == sqlite.raw.SQLITE_DONE
    with pytest.raises(rocbind.StatusError):
        sqlite.Statement(database, "select nothing")
    assert "syntax error" in database.errmsg()
    query = sqlite.Statement(database, "select *, null from files")
    database.close()  # the statement keeps it open
    assert query.step() == sqlite.raw.SQLITE_ROW
    row = query.column_text(0), query.column_blob(1), query.column_int64(2), query.column_text(3)
    query.close()
    assert row == ("naïve", b"a\0b", 2**40, None)
