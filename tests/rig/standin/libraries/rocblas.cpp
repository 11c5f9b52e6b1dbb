// Stand-in rocBLAS: a plain column-major float32 GEMM, for GEMM convolution and RNNs.
#include <cstdint>
#include <cstdio>
#include <initializer_list>

#include "memory_checks.h"

namespace {

// rocBLAS's own numbers.
enum Status { success = 0, not_implemented = 2, invalid_pointer = 3, internal_error = 6 };
constexpr int no_transpose = 111;
constexpr int float32 = 151;
constexpr int atomics_allowed = 1;

template <class Element>
struct Matrices {
    Element* data;
    int64_t leading_dimension;
    int64_t batch_stride;
    bool transposed = false;

    Element& at(int64_t batch, int64_t row, int64_t column) const {
        Element* matrix = data + batch * batch_stride;
        return transposed ? matrix[column + row * leading_dimension]
                          : matrix[row + column * leading_dimension];
    }
};

Status refuse(Status status, const char* reason) {
    fprintf(stderr, "stand-in: %s\n", reason);
    return status;
}

}  // namespace

extern "C" {

Status rocblas_create_handle(char** handle) {
    *handle = new char;
    return success;
}

Status rocblas_destroy_handle(char* handle) {
    delete handle;
    return success;
}

Status rocblas_set_stream(void*, void*) { return success; }

Status rocblas_set_atomics_mode(void*, int) { return success; }

Status rocblas_get_atomics_mode(void*, int* mode) {
    *mode = atomics_allowed;
    return success;
}

// D = alpha A B + beta C. Trailing arguments that choose an algorithm are left undeclared.
Status rocblas_gemm_strided_batched_ex(
    void*, int a_operation, int b_operation, int rows, int columns, int depth, const float* alpha,
    const float* a_data, int a_type, int a_leading, int64_t a_stride,
    const float* b_data, int b_type, int b_leading, int64_t b_stride, const float* beta,
    const float* c_data, int c_type, int c_leading, int64_t c_stride,
    float* d_data, int d_type, int d_leading, int64_t d_stride, int batches, int compute_type) {
    for (int type : {a_type, b_type, c_type, d_type, compute_type})
        if (type != float32) return not_implemented;
    for (const float* data : {a_data, b_data, c_data, static_cast<const float*>(d_data)})
        if (!standin_is_device_pointer(data))
            return refuse(invalid_pointer, "a matrix of a GEMM is not device memory");

    Matrices<const float> a{a_data, a_leading, a_stride, a_operation != no_transpose};
    Matrices<const float> b{b_data, b_leading, b_stride, b_operation != no_transpose};
    Matrices<const float> c{c_data, c_leading, c_stride};
    Matrices<float> d{d_data, d_leading, d_stride};
    for (int batch = 0; batch < batches; batch++)
        for (int column = 0; column < columns; column++)
            for (int row = 0; row < rows; row++) {
                double sum = 0;
                for (int step = 0; step < depth; step++)
                    sum += double{a.at(batch, row, step)} * b.at(batch, step, column);
                // With a beta of zero, C may hold NaN and must not be read.
                double prior = *beta == 0 ? 0 : *beta * c.at(batch, row, column);
                d.at(batch, row, column) = *alpha * sum + prior;
            }
    if (standin_take_overrun(d_data))
        return refuse(internal_error, "a GEMM wrote past the end of its output");
    return success;
}

Status rocblas_gemm_ex(
    void* handle, int a_operation, int b_operation, int rows, int columns, int depth,
    const float* alpha,
    const float* a_data, int a_type, int a_leading,
    const float* b_data, int b_type, int b_leading, const float* beta,
    const float* c_data, int c_type, int c_leading,
    float* d_data, int d_type, int d_leading, int compute_type) {
    return rocblas_gemm_strided_batched_ex(
        handle, a_operation, b_operation, rows, columns, depth, alpha,
        a_data, a_type, a_leading, 0,
        b_data, b_type, b_leading, 0, beta,
        c_data, c_type, c_leading, 0,
        d_data, d_type, d_leading, 0, 1, compute_type);
}

// libMIOpen binds every symbol as it loads, so these have to exist.
Status rocblas_gemm_ex3() { return not_implemented; }
Status rocblas_gemm_strided_batched_ex3() { return not_implemented; }
Status rocblas_sgemv() { return not_implemented; }

}  // extern "C"
