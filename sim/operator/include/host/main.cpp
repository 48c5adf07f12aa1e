// Serves one request from standard input: `define`, `dtypes`, `shapes` or `tile`. See host.py for the other end.
#include <execinfo.h>
#include <signal.h>
#include <unistd.h>

#include "registry.h"

namespace ascendsim {
fe::PlatFormInfos chip;

static FILE* Replies() {
    // The operator's own printing moves to standard error.
    static FILE* replies = [] { int copy = dup(1); return dup2(2, 1), fdopen(copy, "w"); }();
    return replies;
}
__attribute__((constructor(101))) static void BeforeOperator() { Replies(), setvbuf(stdout, nullptr, _IONBF, 0); }

std::string Json(const char* text) {
    std::string quoted = "\"";
    for (; *text; ++text) quoted += strchr("\"\\", *text) ? std::string{'\\', *text} : std::string{*text == '\n' ? ' ' : *text};
    return quoted + '"';
}
std::string Json(long double number) {
    char text[64];
    snprintf(text, sizeof text, "%.21Lg", number);
    return std::isnan(number) ? "NaN" : std::isinf(number) ? (number < 0 ? "-Infinity" : "Infinity") : text;
}
void Send(std::initializer_list<std::string> items) {
    char separator = '[';
    for (const std::string& item : items) fprintf(Replies(), "%c%s", separator, item.c_str()), separator = ',';
    fputs("]\n", Replies()), fflush(Replies());
}
void LogError(const char* file, int line, const char* format, ...) {
    char text[1024];
    va_list values;
    va_start(values, format), vsnprintf(text, sizeof text, format, values), va_end(values);
    Reply("error", file, line, text);
}

static auto& Registered() { static std::map<std::string, Functions> functions; return functions; }
static auto& Definitions() { static std::vector<void (*)()> definitions; return definitions; }
Functions& FunctionsOf(const std::string& op) { return Registered()[op]; }
int Define(void (*define)()) { return Definitions().push_back(define), 0; }

uint64_t PackKey(const std::vector<KeyField>& fields, std::vector<uint64_t> values) {
    uint64_t key = 0;
    for (size_t at = 0, shift = 0; at < std::min(fields.size(), values.size()); shift += fields[at++].bits) {
        const auto& given = fields[at].choices;
        if (!given.empty()) {  // an integer goes in as its place among the declared ones
            size_t listed = given[0] == ASCENDC_TPL_UI_LIST ? 1 : 2 + 2 * given[1];
            std::vector<uint64_t> choices;
            for (size_t range = 2; range < listed; range += 2)
                for (uint64_t value = given[range]; value <= given[range + 1]; ++value) choices.push_back(value);
            choices.insert(choices.end(), given.begin() + listed, given.end());
            auto found = std::find(choices.begin(), choices.end(), values[at]);
            OP_CHECK_IF(found == choices.end(), OP_LOGE(, "%lu is not a declared value of template argument %zu", values[at], at + 1), return ~0ul);
            values[at] = found - choices.begin();
        }
        key |= values[at] << shift;
    }
    return key;
}

// A request is a run of 64-bit numbers and of texts, each led by its length.
static int64_t Number() { int64_t value = 0; return fread(&value, sizeof value, 1, stdin), value; }
static std::string Bytes() { std::string bytes(Number(), 0); return fread(bytes.data(), 1, bytes.size(), stdin), bytes; }
// The answers to its questions about the library follow the request. At the first that is missing, Python starts it anew.
std::vector<uint32_t> consult(const std::vector<int64_t>& question) {
    std::vector<uint32_t> answer(Number());
    if (answer.empty()) Reply("question", question), _exit(0);
    for (uint32_t& word : answer) word = Number();
    return answer;
}
static void Read(gert::TensorTable& table) {
    for (int64_t params = Number(); params--;) {
        table.params.push_back({table.tensors.size(), size_t(Number())});
        for (size_t n = table.params.back().count; n--;) {
            gert::Tensor& tensor = table.tensors.emplace_back();
            tensor.name = Bytes(), tensor.dtype = ge::DataType(Number()), tensor.format = ge::Format(Number());
            for (int64_t rank = Number(); rank--;) tensor.origin.AppendDim(Number());
            tensor.storage = tensor.origin, tensor.bytes = Bytes();
        }
    }
}

static void Crashed(int number) {
    void* frames[32];
    std::vector<uintptr_t> addresses;
    for (int at = 0, n = backtrace(frames, 32); at < n; ++at) addresses.push_back(uintptr_t(frames[at]) - 1);
    Reply("crash", addresses), signal(number, SIG_DFL), raise(number);
}
}  // namespace ascendsim

int main() {
    using namespace ascendsim;
    for (int number : {SIGSEGV, SIGFPE, SIGABRT, SIGILL}) signal(number, Crashed);
    for (auto define : Definitions()) define();
    for (auto& [op, f] : Registered()) Reply("functions", op, !!f.tiling, !!f.shape, !!f.dtype, f.values);
    std::string request = Bytes();
    if (request == "define") return 0;

    gert::TilingContext context;
    const Functions& f = FunctionsOf(context.type = Bytes());
    chip.vectorCores = Number(), chip.cubeCores = Number(), chip.systemWorkspace = Number(), chip.ubReserved = Number();
    for (int64_t at = 0, n = Number(); at < n; ++at) chip.bytes[at] = Number();
    for (int64_t n = Number(); n--;) { std::string key = Bytes(); chip.texts[key] = Bytes(); }
    Read(context.inputs), Read(context.outputs);
    for (int64_t n = Number(); n--;) context.attrs.values.push_back(Bytes());

    ge::graphStatus status = 0;
    if (request == "tile") {
        if (f.parse) context.compileInfo = f.makeInfo(), status = f.parse(&context);
        status = status ? status : f.tiling(&context);
        auto* data = (uint8_t*)context.tiling.GetData();
        Reply("tiling", context.key, context.blocks, std::vector(context.workspaces, context.workspaces + context.workspaceCount),
              std::vector(data, data + std::min(context.tiling.size, context.tiling.GetCapacity())));
    } else {
        for (auto& output : context.outputs.tensors) output.origin = {}, output.origin.known = false;
        status = request == "shapes" ? f.shape(new gert::InferShapeContext) : f.dtype(new gert::InferDataTypeContext);
        for (auto& output : context.outputs.tensors)
            Reply("output", output.dtype, output.origin.known, std::vector(output.origin.dims, output.origin.dims + std::min<size_t>(output.origin.rank, 25)));
    }
    Reply("status", status);
}
