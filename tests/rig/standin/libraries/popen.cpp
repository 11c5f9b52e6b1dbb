// MIOpen 6 compiles with popen("cd FOLDER; /fixed/path/clang ARGUMENTS"). This library is
// preloaded to put the stand-in compiler in clang's place. Other commands pass unchanged.
#include <dlfcn.h>

#include <cstdio>
#include <string>

namespace {

std::string with_standin_compiler(std::string command) {
    size_t separator = command.find("; ");
    if (command.rfind("cd ", 0) != 0 || separator == std::string::npos) return command;
    size_t program = separator + 2;
    size_t program_end = command.find(' ', program);
    bool in_miopen_folder = command.find("/miopen-") < separator;
    bool runs_clang = command.find("/clang", program) < program_end;
    if (!in_miopen_folder || !runs_clang) return command;
    return command.replace(program, program_end - program, "\"$STANDIN_COMPILER\"");
}

}  // namespace

extern "C" FILE* popen(const char* command, const char* mode) {
    static auto real_popen = reinterpret_cast<decltype(&popen)>(dlsym(RTLD_NEXT, "popen"));
    return real_popen(with_standin_compiler(command).c_str(), mode);
}
