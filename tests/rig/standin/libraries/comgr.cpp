// Stand-in comgr, through which MIOpen 7 compiles its OpenCL C kernels.
//
// MIOpen asks for a chain of actions, from source to executable. The first one here does all the
// work and the rest pass its result along, so it does not matter how a release numbers them.
// comgr's handles are structs of one word, which are passed just as these pointers are.
#include "compilation.h"

namespace {

// comgr's own numbers.
enum Status { success = 0, failure = 1, invalid_argument = 2 };
enum class Kind { source = 1, include = 2, log = 5, executable = 8 };

struct Data {
    Kind kind;
    std::string name;
    std::string bytes;
};
using DataSet = std::vector<Data>;  // Of copies, so that no references need counting.
using Options = std::vector<std::string>;

template <class T>
Status create(T** handle, T value = {}) {
    *handle = new T(std::move(value));
    return success;
}

template <class T>
Status destroy(T* handle) {
    delete handle;
    return success;
}

}  // namespace

extern "C" {

Status amd_comgr_create_data(Kind kind, Data** data) { return create(data, {kind, "", ""}); }
Status amd_comgr_release_data(Data* data) { return destroy(data); }

Status amd_comgr_set_data(Data* data, size_t size, const char* bytes) {
    data->bytes.assign(bytes, size);
    return success;
}

Status amd_comgr_set_data_name(Data* data, const char* name) {
    data->name = name;
    return success;
}

// Without a buffer, this asks for the size.
Status amd_comgr_get_data(Data* data, size_t* size, char* buffer) {
    if (buffer)
        data->bytes.copy(buffer, *size);
    else
        *size = data->bytes.size();
    return success;
}

Status amd_comgr_create_data_set(DataSet** set) { return create(set); }
Status amd_comgr_destroy_data_set(DataSet* set) { return destroy(set); }

Status amd_comgr_data_set_add(DataSet* set, Data* data) {
    set->push_back(*data);
    return success;
}

Status amd_comgr_action_data_count(DataSet* set, Kind kind, size_t* count) {
    *count = 0;
    for (const Data& data : *set) *count += data.kind == kind;
    return success;
}

Status amd_comgr_action_data_get_data(DataSet* set, Kind kind, size_t index, Data** result) {
    for (const Data& data : *set)
        if (data.kind == kind && index-- == 0) return create(result, data);
    return invalid_argument;
}

Status amd_comgr_create_action_info(Options** options) { return create(options); }
Status amd_comgr_destroy_action_info(Options* options) { return destroy(options); }
Status amd_comgr_action_info_set_isa_name(Options*, const char*) { return success; }
Status amd_comgr_action_info_set_language(Options*, int) { return success; }
Status amd_comgr_action_info_set_logging(Options*, bool) { return success; }

Status amd_comgr_action_info_set_option_list(Options* options, const char** words, size_t count) {
    options->assign(words, words + count);
    return success;
}

Status amd_comgr_do_action(int /* action */, Options* options, DataSet* input, DataSet* output) {
    standin::SourceFile source;
    std::vector<standin::SourceFile> headers;
    for (const Data& data : *input) {
        if (data.kind == Kind::executable) {
            *output = {data};
            return success;
        }
        if (data.kind == Kind::source) source = {data.name, data.bytes};
        if (data.kind == Kind::include) headers.push_back({data.name, data.bytes});
    }
    auto [code, log] = standin::compile(source, headers, *options);
    if (code.empty()) {
        *output = {Data{Kind::log, "log", log}};
        return failure;
    }
    *output = {Data{Kind::executable, "code", code}};
    return success;
}

void amd_comgr_get_version(size_t* major, size_t* minor) {
    *major = 3;
    *minor = 0;
}

Status amd_comgr_status_string(int status, const char** text) {
    *text = status == success ? "success" : "the stand-in compiler failed";
    return success;
}

}  // extern "C"
