"""Which C handle serves which stream."""

import gc

import pytest

import rocbind
from rocbind import hipblaslt, linalg
from rocbind.device import rocm
from rocbind.runtime.launch.siblings import MAX_STREAMS

from .support import K, M, N, descriptor, matrices


@pytest.fixture
def handles(monkeypatch):
    """The handle of each call of the real function."""
    seen, function = [], hipblaslt.raw.hipblasLtMatmul
    real = function.bare

    def noted(handle, *rest):
        seen.append(handle.value)
        return real(handle, *rest)

    monkeypatch.setattr(function, "bare", noted)
    yield seen
    linalg.clear_cache()


@pytest.fixture
def capturing(monkeypatch):
    """The streams in this set count as being captured. It is a fake: the stand-in has none."""
    streams = set()
    monkeypatch.setattr(rocbind.hip, "stream_is_capturing", streams.__contains__)
    return streams


def live_handles():
    gc.collect()
    return sum(type(each) is hipblaslt.Handle and not each.closed for each in gc.get_objects())


def run_on(handle, streams):
    desc, arrays = descriptor(), matrices().values()
    for stream in streams:
        hipblaslt.matmul(handle, desc, *arrays, stream=stream)


def test_linalg_gives_each_stream_a_handle(handles, launches):
    a, b, streams = rocm.empty((M, K)), rocm.empty((K, N)), [rocm.Stream() for _ in range(3)]
    linalg.clear_cache()
    for stream in streams * 2:
        linalg.matmul(a, b, stream=stream)
    assert [each.stream for each in launches] == [each.as_raw() for each in streams] * 2
    assert len(set(handles)) == 3
    assert handles[:3] == handles[3:]


def test_the_first_stream_gets_the_callers_own_and_the_others_go_with_it(handles):
    before, streams = live_handles(), [rocm.Stream(), rocm.Stream()]
    with hipblaslt.Handle() as handle:
        run_on(handle, streams)
        assert handles[0] == handle.as_raw() != handles[1]
    assert live_handles() == before


def test_many_streams_keep_few_handles(handles):
    before, handle = live_handles(), hipblaslt.Handle()
    run_on(handle, [rocm.Stream() for _ in range(MAX_STREAMS + 8)])
    assert live_handles() - before == MAX_STREAMS + 2  # with the caller's, and the spare


def test_a_capture_creates_no_handle_and_keeps_the_one_that_it_gets(handles, capturing):
    handle, (eager, first, second) = hipblaslt.Handle(), [rocm.Stream() for _ in range(3)]
    run_on(handle, [eager])
    before = live_handles()
    capturing |= {first.as_raw(), second.as_raw()}
    run_on(handle, [first])
    with pytest.raises(rocbind.Error, match="call once on this stream before you capture"):
        run_on(handle, [second])
    assert live_handles() == before
    capturing.clear()
    run_on(handle, [*[rocm.Stream() for _ in range(MAX_STREAMS + 2)], first])
    assert handles[1] == handles[-1]
    assert handles.count(handles[1]) == 2
