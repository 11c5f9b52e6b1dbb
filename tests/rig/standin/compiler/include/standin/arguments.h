// Unpacking a launch's argument buffer by the signature of a HIP C++ kernel.
#pragma once

#include <type_traits>

#include "work_item.h"

namespace standin {

// Arguments lie left to right, each at its natural alignment.
struct ArgumentReader {
    const char* buffer;
    size_t offset = 0;

    template <class Argument>
    Argument next() {
        size_t start = (offset + alignof(Argument) - 1) / alignof(Argument) * alignof(Argument);
        offset = start + sizeof(Argument);
        return *reinterpret_cast<const Argument*>(buffer + start);
    }
};

template <class... Arguments>
void call(void (*kernel)(Arguments...), const char* buffer) {
    // Braces evaluate from left to right, which a function call does not promise.
    struct InOrder {
        InOrder(void (*kernel)(Arguments...), Arguments... values) { kernel(values...); }
    };
    ArgumentReader reader{buffer};
    InOrder{kernel, reader.next<Arguments>()...};
}

template <class Argument>
void report_if_pointer(Argument value, int position) {
    if constexpr (std::is_pointer_v<Argument>) standin_report_pointer((const void*)value, position);
}

template <class... Arguments>
void report_pointers(void (*)(Arguments...), const char* buffer) {
    ArgumentReader reader{buffer};
    int position = 0;
    (report_if_pointer(reader.next<Arguments>(), position++), ...);
}

}  // namespace standin
