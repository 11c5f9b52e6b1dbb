// Running the stand-in compiler on sources held in memory, for comgr and hiprtc alike.
#pragma once

#include <string>
#include <vector>

namespace standin {

struct SourceFile {
    std::string name;
    std::string text;
};

struct Compilation {
    std::string code;  // Empty when the compiler has failed.
    std::string log;
};

Compilation compile(const SourceFile& source, const std::vector<SourceFile>& headers,
                    const std::vector<std::string>& options);

}  // namespace standin
