// A placeholder that lets the reduction kernels parse. A kernel that converts one fails to load.
#pragma once

#include <stdint.h>

struct hip_bfloat16 {
    uint16_t data;
    explicit hip_bfloat16(float);
    operator float() const;
};
