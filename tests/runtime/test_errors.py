import copy
import pickle

import pytest

import rocbind
from rocbind import (
    Error,
    LibraryNotFoundError,
    StateError,
    StatusError,
    UnsupportedError,
    cublaslt,
    miopen,
)


@pytest.mark.parametrize(
    "error",
    [
        StatusError("miopenCreate", miopen.Status.BAD_PARM, "bad"),
        StatusError("cublasLtCreate", cublaslt.Status._from_c(77)),
        LibraryNotFoundError("MIOpen", ["here", "there"], "ROCBIND_MIOPEN_LIBRARY"),
        UnsupportedError("miopenSetTuningPolicy", "MIOpen 7.2.4 or later", "MIOpen 6.4.3"),
        StateError("closed"),
    ],
    ids=lambda error: type(error).__name__,
)
def test_errors_pickle(error):
    assert isinstance(error, rocbind.Error)
    for again in pickle.loads(pickle.dumps(error)), copy.copy(error):
        assert (type(again), str(again), vars(again)) == (type(error), str(error), vars(error))


def test_junk_output_does_not_hide_the_failure(fake):
    thing = fake.Thing(fake.Color.RED)
    fake.set_fault(fake.Fault.JUNK_OUTPUT)
    with pytest.raises(StatusError) as caught:
        thing.get()
    assert (caught.value.function, caught.value.status) == ("fakeGetThing", fake.Status.FAILED)


def test_values_of_a_newer_library_are_kept(fake):
    thing = fake.Thing(fake.Color.RED)
    fake.set_fault(fake.Fault.NEWER_VALUES)
    color = thing.get()
    assert (type(color), color, color.name) == (fake.Color, 99, "UNKNOWN_99")
    with pytest.raises(StatusError, match=r"fakeSetThing failed with UNKNOWN_77 \(77\)"):
        thing.set(fake.Color.RED)


def test_a_get_that_writes_another_size_is_an_error(fake):
    assert fake.Thing(fake.Color.RED).depth == 3
    fake.set_fault(fake.Fault.OTHER_SIZE)
    with pytest.raises(Error, match="2 bytes"):
        fake.Thing(fake.Color.RED).get_attribute(fake.Attribute.DEPTH)


def test_a_missing_symbol_affects_that_call_alone(fake):
    with pytest.raises(UnsupportedError, match="fakeNotExported needs"):
        fake.not_exported()
    assert fake.Thing(fake.Color.NEGATIVE).get() is fake.Color.NEGATIVE


def test_a_function_that_cublaslt_declares_but_does_not_export():
    with pytest.raises(UnsupportedError, match="cublasLtDisableCpuInstructionsSetMask"):
        cublaslt.raw.cublasLtDisableCpuInstructionsSetMask(0)
    assert cublaslt.raw.cublasLtGetVersion() > 0
