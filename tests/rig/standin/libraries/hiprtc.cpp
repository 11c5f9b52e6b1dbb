// Stand-in hiprtc, through which MIOpen 7 compiles its HIP C++ kernels.
#include <cstring>

#include "compilation.h"

namespace {

enum Status { success = 0, compilation_failed = 6 };  // hiprtc's own numbers.

struct Program {
    standin::SourceFile source;
    std::vector<standin::SourceFile> headers;
    standin::Compilation result;
};

}  // namespace

extern "C" {

Status hiprtcCreateProgram(Program** program, const char* text, const char* name, int header_count,
                           const char** header_texts, const char** header_names) {
    *program = new Program{{name, text}, {}, {}};
    for (int index = 0; index < header_count; index++)
        (*program)->headers.push_back({header_names[index], header_texts[index]});
    return success;
}

Status hiprtcDestroyProgram(Program** program) {
    delete *program;
    return success;
}

Status hiprtcCompileProgram(Program* program, int option_count, const char** options) {
    program->result =
        standin::compile(program->source, program->headers, {options, options + option_count});
    return program->result.code.empty() ? compilation_failed : success;
}

Status hiprtcGetCodeSize(Program* program, size_t* size) {
    *size = program->result.code.size();
    return success;
}

Status hiprtcGetCode(Program* program, char* code) {
    memcpy(code, program->result.code.data(), program->result.code.size());
    return success;
}

// Unlike the size of the code, this one counts a final NUL.
Status hiprtcGetProgramLogSize(Program* program, size_t* size) {
    *size = program->result.log.size() + 1;
    return success;
}

Status hiprtcGetProgramLog(Program* program, char* log) {
    memcpy(log, program->result.log.c_str(), program->result.log.size() + 1);
    return success;
}

Status hiprtcVersion(int* major, int* minor) {
    *major = 9;
    *minor = 0;
    return success;
}

const char* hiprtcGetErrorString(int status) {
    return status == success ? "success" : "the stand-in compiler failed";
}

}  // extern "C"
