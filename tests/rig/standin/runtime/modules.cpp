// Code objects, which here are shared libraries for the host.
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <map>
#include <mutex>

#include "runtime.h"

using namespace standin;

struct ihipModule_t {
    void* library;
    int file;  // Stays open, as dlopen knows a library by its path and the path holds this number.
    std::map<std::string, ihipModuleSymbol_t> kernels;
};

namespace {

std::mutex mutex;

std::string path_of(int file) { return "/proc/self/fd/" + std::to_string(file); }

ihipModuleSymbol_t::Wrapper find_wrapper(hipModule_t module, const std::string& name) {
    return reinterpret_cast<ihipModuleSymbol_t::Wrapper>(dlsym(module->library, name.c_str()));
}

}  // namespace

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
    *module = nullptr;  // MIOpen unloads it even when loading has failed.
    auto header = static_cast<const Elf64_Ehdr*>(image);
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_X86_64)
        return refuse(hipErrorInvalidImage, "this code object was not built for the CPU");

    // No length is passed, but the linker puts the section table last.
    ssize_t size = header->e_shoff + header->e_shnum * header->e_shentsize;
    int file = memfd_create("kernel", MFD_CLOEXEC);
    bool written = write(file, image, size) == size;
    void* library = written ? dlopen(path_of(file).c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
    if (!library) {
        const char* reason = written ? dlerror() : "no in-memory file could be written";
        close(file);
        return refuse(hipErrorInvalidImage, "cannot load a code object: %s", reason);
    }
    *module = new ihipModule_t{library, file, {}};
    return hipSuccess;
}

hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
    *module = nullptr;
    std::ifstream file(path, std::ios::binary);
    if (!file) return fail(hipErrorFileNotFound);
    std::string image(std::istreambuf_iterator<char>(file), {});
    if (image.size() < sizeof(Elf64_Ehdr)) return fail(hipErrorInvalidImage);
    return hipModuleLoadData(module, image.data());
}

hipError_t hipModuleUnload(hipModule_t module) {
    if (!module) return fail(hipErrorInvalidHandle);
    dlclose(module->library);
    // Some C++ libraries cannot be unloaded. Their path must then never name another.
    bool still_loaded = dlopen(path_of(module->file).c_str(), RTLD_NOW | RTLD_NOLOAD);
    if (!still_loaded) close(module->file);
    delete module;
    return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
    if (!module) return fail(hipErrorInvalidHandle);
    ihipModuleSymbol_t kernel{find_wrapper(module, std::string("standin_run_") + name),
                              find_wrapper(module, std::string("standin_pointers_") + name), name};
    if (!kernel.run) return fail(hipErrorNotFound);
    std::lock_guard lock(mutex);
    *function = &module->kernels.emplace(name, kernel).first->second;
    return hipSuccess;
}
