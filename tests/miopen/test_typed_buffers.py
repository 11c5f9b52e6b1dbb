"""`items`, `beyond`, `beside` and `scalar: true`, on a BLAS of our own over the stand-in."""

import numpy as np
import pytest

from rocbind.device import rocm
from tests.codegen.support import Project

HEADER = """
    typedef struct ihipStream_t* hipStream_t;
    typedef struct blas* blas_handle;
    typedef enum { BLAS_OK } blas_status;
    typedef struct { float x, y; } blas_complex;
    blas_status blas_create_handle(blas_handle* handle), blas_destroy_handle(blas_handle handle);
    blas_status blas_set_stream(blas_handle handle, hipStream_t stream);
    blas_status blas_get_stream(blas_handle handle, hipStream_t* stream);
    #define FILL(name, T) blas_status name(blas_handle handle, int n, const T* alpha, T* x, int incx
    FILL(blas_sfill, float)); FILL(blas_dfill, double)); FILL(blas_cfill, blas_complex));
    FILL(blas_sfill_batch, float), long stride_x, int batch_count);
"""
CODE = """
    static hipStream_t current;
    blas_status blas_create_handle(blas_handle* h) { *h = (blas_handle)&current; return 0; }
    blas_status blas_destroy_handle(blas_handle h) { return 0; }
    blas_status blas_set_stream(blas_handle h, hipStream_t s) { current = s; return 0; }
    blas_status blas_get_stream(blas_handle h, hipStream_t* s) { *s = current; return 0; }
    #define BODY ) { while (n--) x[n * incx] = *alpha; return 0; }
    FILL(blas_sfill, float) BODY FILL(blas_dfill, double) BODY FILL(blas_cfill, blas_complex) BODY
    FILL(blas_sfill_batch, float), long stride, int count) {
        while (count--) blas_sfill(handle, n, alpha, x + count * stride, incx);
        return 0;
    }
"""
ANSWERS = """
      - {named: [x], beside: ["inc{}"], means: {items: "1 + (n - 1) * {1}"}}
      - {beside: ["stride*{}", batch_count], means: {beyond: "({2} - 1) * {1}"}}

enums:"""


@pytest.fixture(scope="module")
def blas(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("blas"))
    project.write("demo.h", HEADER)
    project.compile(CODE)
    draft = project.draft().replace("\n\nenums:", ANSWERS)
    project.spec.write_text(f"{draft}  blas_*fill*: {{}}\n")
    return project.bind()


@pytest.mark.parametrize(
    ("letter", "dtype", "alpha"), [("s", "f4", 0.5), ("d", "f8", 0.1), ("c", "c8", 1 - 2j)]
)
def test_the_pointer_tells_the_type_of_a_scalar_and_of_a_buffer(blas, letter, dtype, alpha):
    fill, handle, x = getattr(blas, f"{letter}fill"), blas.Handle(), rocm.zeros(5, dtype)
    fill(handle, 3, alpha, x, 2)
    assert (x.to_numpy() == np.array([alpha, 0, alpha, 0, alpha], dtype)).all()
    with pytest.raises(ValueError, match="x"):
        fill(handle, 6, alpha, x, 1)
    with pytest.raises((TypeError, ValueError), match="int64"):
        fill(handle, 3, alpha, rocm.zeros(5, "int64"), 2)


def test_a_batch_needs_what_lies_beyond_its_first_vector(blas):
    handle, x = blas.Handle(), rocm.zeros(6)
    blas.sfill_batch(handle, 2, 1, x, 1, 4, 2)
    assert x.to_numpy().tolist() == [1, 1, 0, 0, 1, 1]
    with pytest.raises(ValueError, match="x"):
        blas.sfill_batch(handle, 2, 1, x, 1, 5, 2)
