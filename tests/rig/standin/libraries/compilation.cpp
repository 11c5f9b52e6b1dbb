#include "compilation.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace fs = std::filesystem;

namespace {

constexpr char output_name[] = "code.so";
constexpr char log_name[] = "log.txt";

// One folder for each compilation, as MIOpen compiles on several threads.
fs::path new_folder() {
    std::string path = fs::temp_directory_path() / "standin-XXXXXX";
    if (!mkdtemp(path.data())) throw std::runtime_error("cannot create " + path);
    return path;
}

std::string write_file(const fs::path& folder, const standin::SourceFile& file) {
    fs::path name = fs::path(file.name).filename();
    std::ofstream(folder / name, std::ios::binary) << file.text;
    return name;
}

std::string read_file(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

bool run_in(const fs::path& folder, std::vector<std::string> command) {
    std::vector<char*> words;
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log_name, O_WRONLY | O_CREAT, 0600);
    pid_t child;
    int error = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) throw std::runtime_error("cannot start " + command[0]);

    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    return status == 0;
}

}  // namespace

standin::Compilation standin::compile(const SourceFile& source,
                                      const std::vector<SourceFile>& headers,
                                      const std::vector<std::string>& options) try {
    const char* compiler = getenv("STANDIN_COMPILER");
    if (!compiler) throw std::runtime_error("STANDIN_COMPILER is not set");
    fs::path folder = new_folder();
    for (const SourceFile& header : headers) write_file(folder, header);

    std::vector<std::string> command{compiler};
    command.insert(command.end(), options.begin(), options.end());
    command.insert(command.end(), {write_file(folder, source), "-o", output_name});
    bool compiled = run_in(folder, command);
    Compilation result{compiled ? read_file(folder / output_name) : "",
                       read_file(folder / log_name)};

    if (getenv("STANDIN_KEEP")) {
        std::ofstream record(folder / "command.txt");
        for (const std::string& word : command) record << word << '\n';
    } else {
        fs::remove_all(folder);
    }
    return result;
} catch (const std::exception& error) {
    return {"", std::string("stand-in: ") + error.what()};
}
