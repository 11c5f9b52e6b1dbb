"""The attribute machinery, on cuBLASLt's matrix layouts."""

import threading
from ctypes import byref, c_float, c_int32, c_int64, c_uint64, c_void_p

import numpy as np
import pytest

from rocbind import StateError, StatusError, cublaslt
from rocbind.cublaslt import DataType, MatrixLayout, Order, raw
from rocbind.cublaslt import MatrixLayoutAttribute as Key
from rocbind.runtime import attributes
from rocbind.runtime.objects.descriptors import Descriptor
from tests.support import InterfaceArray, run_python


def even(layout, value):
    if value % 2:
        raise ValueError("ld must be even")


class Forgetful(Descriptor):
    """A layout that is treated as if the library would not give its attributes back."""

    _library_ = MatrixLayout._library_
    _destroy_ = MatrixLayout._destroy_
    _family = attributes.Family(
        Key,
        MatrixLayout._read_1_,
        MatrixLayout._write_1_,
        sized_setter=raw.cublasLtMatrixLayoutSetAttribute,
    )
    rows = attributes.Unreadable(_family, Key.ROWS, attributes.Integer(c_uint64), "")
    order = attributes.Unreadable(
        _family, Key.ORDER, attributes.Member(c_int32, Order), "", initial=Order.COL
    )
    # Four bytes that the library stores without looking.
    share = attributes.Unreadable(_family, Key.BATCH_COUNT, attributes.Real(c_float), "")
    misdeclared = attributes.Attribute(_family, Key.COLS, attributes.Integer(c_int32), "")
    ld = attributes.Attribute(_family, Key.LD, attributes.Integer(c_int64), "", require=even)

    def __init__(self):
        created = c_void_p()
        raw.cublasLtMatrixLayoutCreate.check(byref(created), DataType.R_32F, 3, 4, 3)
        self._adopt_(created.value, raw.cublasLtMatrixLayoutCreate)


@pytest.fixture
def layout():
    """One whose setters have run before, so that they take their quick path."""
    with MatrixLayout(DataType.R_32F, 3, 4, 3) as layout:
        layout.batch_count, layout.order, layout.rows = 2, Order.COL, 3
        yield layout


def test_repeated_sets_reach_the_library(layout):
    other = MatrixLayout(DataType.R_32F, 3, 4, 3)
    for count, order in [(8, Order.ROW), (2**31 - 1, Order.COL), (np.int8(3), 1)]:
        layout.batch_count, layout.order, other.batch_count = count, order, 5
        assert (layout.batch_count, layout.order, other.batch_count) == (count, order, 5)
    layout.rows = 2**40
    assert layout.rows == 2**40


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("batch_count", 0, ValueError),
        ("batch_count", 2**31, OverflowError),
        ("batch_count", 8.0, TypeError),
        ("batch_count", True, TypeError),
        ("batch_count", Order.ROW, TypeError),
        ("batch_count", None, TypeError),
        ("rows", -1, OverflowError),
        ("order", 99, ValueError),
        ("order", cublaslt.DataType.R_64F, TypeError),
    ],
)
def test_repeated_sets_keep_every_check(layout, name, value, error):
    before = getattr(layout, name)
    with pytest.raises(error, match=name):
        setattr(layout, name, value)
    assert getattr(layout, name) == before


def test_repeated_sets_refuse_a_closed_object(layout):
    layout.close()
    with pytest.raises(StateError, match="closed"):
        layout.batch_count = 8


def test_repeated_sets_run_the_guard():
    layout = Forgetful()
    layout.ld = 4
    layout.ld = 6
    with pytest.raises(ValueError, match="even"):
        layout.ld = 7
    assert layout.ld == 6


def test_repeated_sets_run_a_guard_of_kept_buffers(layout):
    arrays = (InterfaceArray((3,), "<i4", 0x10000 * index) for index in (1, 2, 3))
    grouped = MatrixLayout.create_grouped(DataType.R_32F, *arrays)
    layout.batch_count, grouped.batch_count = 4, 3
    with pytest.raises(ValueError, match="must not exceed"):
        grouped.batch_count = 4


def test_a_refused_set_raises_each_time():
    layout = Forgetful()
    for _ in range(2):
        with pytest.raises(StatusError, match="cublasLtMatrixLayoutSetAttribute"):
            layout.misdeclared = 1


def test_threads_do_not_share_a_setter_s_storage():
    wrong = []

    def work(count):
        layout = MatrixLayout(DataType.R_32F, 3, 4, 3)
        for _ in range(500):
            layout.batch_count = count
            wrong.extend({layout.batch_count} - {count})

    threads = [threading.Thread(target=work, args=(count,)) for count in range(1, 5)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not wrong


def test_an_unreadable_attribute_reads_as_what_was_set():
    layout = Forgetful()
    assert layout.order is Order.COL
    with pytest.raises(StateError, match="rows is not known"):
        _ = layout.rows
    layout.rows, layout.order, layout.share = 7, Order.ROW, 0.1
    assert (layout.rows, layout.order, layout.share) == (7, Order.ROW, float(np.float32(0.1)))
    assert Forgetful.from_raw(layout.as_raw()).rows == 7
    assert MatrixLayout.from_raw(layout.as_raw()).rows == 7
    assert Forgetful().order is Order.COL


def test_an_unreadable_attribute_of_a_foreign_object_is_not_guessed(layout):
    foreign = Forgetful.from_raw(layout.as_raw())
    with pytest.raises(StateError, match="order is not known"):
        _ = foreign.order


def test_a_forked_child_can_set_while_its_parent_held_the_lock():
    done = run_python("""
        import os, signal, threading
        from rocbind import cublaslt

        layout = cublaslt.MatrixLayout(cublaslt.DataType.R_32F, 3, 4, 3)
        layout.batch_count = 2
        holder = threading.Thread(target=layout._resource_.lock.acquire)
        holder.start()
        holder.join()
        if os.fork() == 0:
            signal.alarm(60)
            layout.batch_count = 3
            layout.batch_count = 4
            os._exit(layout.batch_count)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """)
    assert done.stdout == "4\n", done.stderr
