// Element types, formats and status codes. Python generates ascendsim_codes.h, which lists the first two.
#pragma once
// Host code leans on the toolkit's headers to bring these in.
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <cstdarg>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <unordered_set>
#include <vector>

#ifndef ASCENDSIM_DTYPES
#include "ascendsim_codes.h"
#endif

#define ASCENDSIM_OPERATOR_HOST

namespace ge {
using char_t = char;
using float32_t = float;
using graphStatus = uint32_t;
using Status = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = ~0u, GRAPH_PARAM_INVALID = 50331649, GRAPH_NULL_PTR = 50331650;
constexpr Status SUCCESS = 0, FAILED = ~0u, PARAM_INVALID = 145000;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
constexpr int kDataTypeSizeBitOffset = 1000;  // a size above this is in bits

#define ASCENDSIM_ENUMERATOR(name, code, ...) name = code,
enum DataType { ASCENDSIM_DTYPES(ASCENDSIM_ENUMERATOR) };
enum Format { ASCENDSIM_FORMATS(ASCENDSIM_ENUMERATOR) };
#define ASCENDSIM_NAME_CASE(name, code, ...) case code: return #name;
#define ASCENDSIM_SIZE_CASE(name, code, size) case code: return size;

inline int GetSizeByDataType(DataType type) { switch (type) { ASCENDSIM_DTYPES(ASCENDSIM_SIZE_CASE) } return -1; }
inline int64_t GetSizeInBytes(int64_t count, DataType type) {
    int size = GetSizeByDataType(type);
    return size > kDataTypeSizeBitOffset ? (count * (size - kDataTypeSizeBitOffset) + 7) / 8 : count * size;
}
inline const char* GetFormatName(Format format) {
    return [&] { switch (format) { ASCENDSIM_FORMATS(ASCENDSIM_NAME_CASE) } return "FORMAT_RESERVED"; }() + strlen("FORMAT_");
}
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
template <class A, class B, class R> bool MulOverflow(A a, B b, R& result) { return __builtin_mul_overflow(a, b, &result); }
template <class A, class B, class R> bool AddOverflow(A a, B b, R& result) { return __builtin_add_overflow(a, b, &result); }

struct AscendString {
    AscendString(const char* text = "") : text(text) {}
    const char* GetString() const { return text.c_str(); }
    std::string text;
};

struct TypeUtils {
    static bool GetDataTypeLength(DataType type, uint32_t& length) {
        return GetSizeByDataType(type) > 0 && (length = GetSizeByDataType(type));
    }
    static std::string DataTypeToSerialString(DataType type) {
        switch (type) { ASCENDSIM_DTYPES(ASCENDSIM_NAME_CASE) }
        return "UNDEFINED";
    }
    static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
    static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
    static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
};

struct Shape {
    Shape(const std::vector<int64_t>& dims = {}) : dims(dims) {}
    std::vector<int64_t> GetDims() const { return dims; }
    size_t GetDimNum() const { return dims.size(); }
    int64_t GetDim(size_t axis) const { return axis < dims.size() ? dims[axis] : 0; }
    int64_t GetShapeSize() const { return dims.empty() ? 0 : std::accumulate(dims.begin(), dims.end(), 1L, std::multiplies()); }
    std::vector<int64_t> dims;
};

// Graph-mode checks in an OpDef's file use these. They are compiled but never run.
struct TensorDesc {
    Shape GetShape() const, GetOriginShape() const;
    DataType GetDataType() const;
    Format GetFormat() const, GetOriginFormat() const;
};
struct Operator {
    template <class Key> TensorDesc GetInputDesc(Key) const { return {}; }
    template <class Key> TensorDesc GetOutputDesc(Key) const { return {}; }
    template <class Key, class T> graphStatus GetAttr(Key, T&) const { return FAILED; }
    TensorDesc GetInputDescByName(const char*) const, GetOutputDescByName(const char*) const;
    graphStatus GetName(AscendString&) const, GetOpType(AscendString&) const;
    size_t GetInputsSize() const;
};
}  // namespace ge

namespace AscendC {}
namespace matmul_tiling {}
using std::map, std::string, std::vector;

// The bounds-checked C library.
using errno_t = int;
#define EOK 0
inline errno_t memset_s(void* to, size_t room, int byte, size_t n) { return !to || n > room ? 34 : (memset(to, byte, n), 0); }
inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t n) { return !to || n > room ? 34 : (memmove(to, from, n), 0); }
inline errno_t strcpy_s(char* to, size_t room, const char* from) { return memcpy_s(to, room, from, strlen(from) + 1); }
#define memmove_s memcpy_s
#define sprintf_s snprintf
#define snprintf_s(to, room, n, ...) snprintf(to, room, __VA_ARGS__)
#define vsnprintf_s(to, room, n, ...) vsnprintf(to, room, __VA_ARGS__)
