// Everything that host code declares, decides or logs goes to Python as one JSON list per line.
#pragma once
#include "ge.h"

namespace ascendsim {
std::string Json(const char* text);
std::string Json(long double number);
inline std::string Json(const std::string& text) { return Json(text.c_str()); }
template <class T> std::string Json(const std::vector<T>& items) {
    std::string text;
    for (const T& item : items) text += (text.empty() ? "" : ",") + Json(item);
    return "[" + text + "]";
}
void Send(std::initializer_list<std::string> items);
template <class... A> void Reply(const A&... items) { Send({Json(items)...}); }

// Python puts this in place of `return GRAPH_FAILED`, to find where a function gave up without a word.
inline ge::graphStatus Failed(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return Reply("failed", file, line, "gives up here, and logs no reason"), ge::GRAPH_FAILED;
}
void LogError(const char* file, int line, const char* format, ...);
}  // namespace ascendsim

#define OP_LOGE(op, ...) do { ascendsim::LogError(__FILE__, __LINE__, __VA_ARGS__); } while (0)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OP_LOGD(...) do {} while (0)
#define OP_LOGI OP_LOGD
#define OP_LOGW OP_LOGD
#define OP_EVENT OP_LOGD
#define OP_CHECK_IF(failed, log, leave) do { if (failed) { log; leave; } } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(op, pointer) OP_CHECK_IF((pointer) == nullptr, OP_LOGE(op, "%s is null", #pointer), return ge::GRAPH_FAILED)
#define unlikely(condition) (condition)

// The system log, on which repositories build macros of their own. It is asked for errors only.
enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR, DLOG_EVENT = 16, DLOG_TYPE_DEBUG = 0 };
enum { OP = 63 };
#define OPS_UTILS_LOG_SUB_MOD_NAME ""
#define OPS_UTILS_LOG_PACKAGE_TYPE ""
#define CheckLogLevel(module, level) ((level) == DLOG_ERROR)
#define AlogCheckDebugLevel CheckLogLevel
#define DlogRecord(module, level, ...) ((level) == DLOG_ERROR ? ascendsim::LogError(__FILE__, __LINE__, __VA_ARGS__) : void())
#define AlogRecord(module, type, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define DlogSub(module, part, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define REPORT_INNER_ERR_MSG OP_LOGD
#define REPORT_INNER_ERROR OP_LOGD
#define REPORT_CALL_ERROR OP_LOGD
#define REPORT_PREDEFINED_ERR_MSG OP_LOGD
