// Shapes, tensors, attributes, and the contexts that hand them to inference and tiling functions.
#pragma once
#include "platform.h"
#include "reply.h"

namespace gert {
struct Shape {
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;
    Shape() = default;
    Shape(std::initializer_list<int64_t> sizes) { for (int64_t size : sizes) AppendDim(size); }
    size_t GetDimNum() const { return rank; }
    void SetDimNum(size_t n) { rank = n, known = true; }
    int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? dims[axis] : kInvalidDimValue; }
    void SetDim(size_t axis, int64_t size) { if (axis < kMaxDimNum) dims[axis] = size, SetDimNum(std::max(rank, axis + 1)); }
    Shape& AppendDim(int64_t size) { return SetDim(rank, size), *this; }
    int64_t GetShapeSize() const { return std::accumulate(dims, dims + rank, int64_t(1), std::multiplies()); }
    bool IsScalar() const { return rank == 0; }
    void SetScalar() { SetDimNum(0); }
    int64_t& operator[](size_t axis) { return dims[axis]; }
    const int64_t& operator[](size_t axis) const { return dims[axis]; }
    bool operator==(const Shape& other) const { return std::equal(dims, dims + rank, other.dims, other.dims + other.rank); }
    bool operator!=(const Shape& other) const { return !(*this == other); }
    size_t rank = 0;
    int64_t dims[kMaxDimNum] = {};
    bool known = true;  // false for an output that inference has left alone
};

struct StorageShape {
    StorageShape() = default;
    StorageShape(std::initializer_list<int64_t> origin, std::initializer_list<int64_t> storage) : origin(origin), storage(storage) {}
    const Shape& GetShape() const { return origin; }
    const Shape& GetOriginShape() const { return origin; }
    const Shape& GetStorageShape() const { return storage; }
    Shape& MutableOriginShape() { return origin; }
    Shape& MutableStorageShape() { return storage; }
    bool operator==(const StorageShape& other) const { return origin == other.origin && storage == other.storage; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }
    Shape origin, storage;
};

struct StorageFormat {
    ge::Format GetOriginFormat() const { return format; }
    ge::Format GetStorageFormat() const { return format; }
    ge::Format format;
};

struct CompileTimeTensorDesc : StorageFormat {
    ge::DataType GetDataType() const { return dtype; }
    const StorageFormat& GetFormat() const { return *this; }
    ge::DataType dtype;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost };
struct Tensor : StorageShape, CompileTimeTensorDesc {
    const StorageShape& GetShape() const { return *this; }
    int64_t GetShapeSize() const { return storage.GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), dtype); }
    TensorPlacement GetPlacement() const { return kOnHost; }
    const void* GetAddr() const { return ascendsim::Reply("values", name), bytes.empty() ? nullptr : bytes.data(); }
    template <class T> const T* GetData() const { return static_cast<const T*>(GetAddr()); }
    std::string name, bytes;
};

// Python lays these two out in an attribute's bytes.
struct ContinuousVector {
    size_t GetSize() const { return size; }
    size_t GetCapacity() const { return size; }
    const void* GetData() const { return this + 1; }
    size_t size;
};
struct ContinuousVectorVector {
    size_t GetSize() const { return size; }
    const ContinuousVector* Get(size_t at) const { return at < size ? (const ContinuousVector*)((const char*)this + offsets[at]) : nullptr; }
    size_t size, offsets[];
};
template <class T> struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

struct RuntimeAttrs {
    size_t GetAttrNum() const { return values.size(); }
    template <class T> const T* GetAttrPointer(size_t at) const { return at < values.size() ? (const T*)values[at].c_str() : nullptr; }
    auto GetInt(size_t at) const { return GetAttrPointer<int64_t>(at); }
    auto GetFloat(size_t at) const { return GetAttrPointer<float>(at); }
    auto GetBool(size_t at) const { return GetAttrPointer<bool>(at); }
    auto GetStr(size_t at) const { return GetAttrPointer<char>(at); }
    auto GetListInt(size_t at) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(at); }
    auto GetListFloat(size_t at) const { return GetAttrPointer<TypedContinuousVector<float>>(at); }
    auto GetListListInt(size_t at) const { return GetAttrPointer<ContinuousVectorVector>(at); }
    std::vector<std::string> values;
};

struct TilingData {
    void* GetData() const { return bytes; }
    size_t GetCapacity() const { return sizeof bytes; }
    size_t GetDataSize() const { return size; }
    void SetDataSize(size_t n) { size = n; }
    template <class T> ge::graphStatus Append(const T* items, size_t n) {
        if (memcpy_s(bytes + size, sizeof bytes - size, items, n * sizeof(T))) return ge::GRAPH_FAILED;
        return size += n * sizeof(T), ge::GRAPH_SUCCESS;
    }
    template <class T> ge::graphStatus Append(const T& item) { return Append(&item, 1); }
    alignas(64) static inline char bytes[1 << 20];
    size_t size = 0;
};

struct AnchorInstanceInfo {
    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }
    size_t start, count;
};

// Plain indices count the tensors that are present; Required, Optional and Dynamic ones count the OpDef's parameters.
struct TensorTable {
    Tensor* At(size_t at) const { return at < tensors.size() ? const_cast<Tensor*>(&tensors[at]) : nullptr; }
    const AnchorInstanceInfo* Param(size_t param) const { return param < params.size() ? &params[param] : nullptr; }
    Tensor* At(size_t param, size_t at) const { return Param(param) && at < params[param].count ? At(params[param].start + at) : nullptr; }
    std::vector<Tensor> tensors;
    std::vector<AnchorInstanceInfo> params;
};

#define ASCENDSIM_INPUT_GETTERS(What, convert)                                                        \
    auto GetInput##What(size_t at) const { return convert(inputs.At(at)); }                           \
    auto GetRequiredInput##What(size_t param) const { return convert(inputs.At(param, 0)); }          \
    auto GetOptionalInput##What(size_t param) const { return convert(inputs.At(param, 0)); }          \
    auto GetDynamicInput##What(size_t param, size_t at) const { return convert(inputs.At(param, at)); }

struct ExtendedKernelContext {
    static inline TensorTable inputs, outputs;
    static inline RuntimeAttrs attrs;
    static inline std::string type;
    ASCENDSIM_INPUT_GETTERS(Desc, static_cast<const CompileTimeTensorDesc*>)
    ASCENDSIM_INPUT_GETTERS(Tensor, static_cast<const Tensor*>)
    const CompileTimeTensorDesc* GetOutputDesc(size_t at) const { return outputs.At(at); }
    const RuntimeAttrs* GetAttrs() const { return &attrs; }
    const char* GetNodeName() const { return type.c_str(); }
    const char* GetNodeType() const { return type.c_str(); }
    size_t GetComputeNodeInputNum() const { return inputs.tensors.size(); }
    size_t GetComputeNodeOutputNum() const { return outputs.tensors.size(); }
    auto GetIrInputInstanceInfo(size_t param) const { return inputs.Param(param); }
    auto GetIrOutputInstanceInfo(size_t param) const { return outputs.Param(param); }
    // The context stands in for its own ComputeNodeInfo.
    const ExtendedKernelContext* GetComputeNodeInfo() const { return this; }
    auto GetInputInstanceInfo(size_t param) const { return inputs.Param(param); }
    auto GetOutputInstanceInfo(size_t param) const { return outputs.Param(param); }
    size_t GetInputsNum() const { return inputs.tensors.size(); }
    size_t GetOutputsNum() const { return outputs.tensors.size(); }
    size_t GetIrInputsNum() const { return inputs.params.size(); }
};
using ComputeNodeInfo = ExtendedKernelContext;

struct InferShapeContext : ExtendedKernelContext {
    static Shape* ShapeOf(Tensor* tensor) { return tensor ? &tensor->origin : nullptr; }
    ASCENDSIM_INPUT_GETTERS(Shape, (const Shape*)ShapeOf)
    Shape* GetOutputShape(size_t at) const { return ShapeOf(outputs.At(at)); }
};

struct InferDataTypeContext : ExtendedKernelContext {
    static ge::DataType TypeOf(Tensor* tensor) { return tensor ? tensor->dtype : ge::DT_UNDEFINED; }
    ASCENDSIM_INPUT_GETTERS(DataType, TypeOf)
    ge::DataType GetOutputDataType(size_t at) const { return TypeOf(outputs.At(at)); }
    ge::graphStatus SetOutputDataType(size_t at, ge::DataType dtype) const {
        return outputs.At(at) ? (outputs.At(at)->dtype = dtype, ge::GRAPH_SUCCESS) : ge::GRAPH_PARAM_INVALID;
    }
};

// Shapes are always known here, so range inference is compiled but never run.
template <class T> struct Range {
    T* GetMin() const;
    T* GetMax() const;
    void SetMin(T*);
    void SetMax(T*);
};
using TensorRange = Range<Tensor>;
struct InferShapeRangeContext : ExtendedKernelContext {
    const Range<Shape>* GetInputShapeRange(size_t) const;
    const Range<Shape>* GetOptionalInputShapeRange(size_t) const;
    const Range<Shape>* GetDynamicInputShapeRange(size_t, size_t) const;
    const TensorRange* GetInputTensorRange(size_t) const;
    Range<Shape>* GetOutputShapeRange(size_t) const;
};

struct TilingParseContext : ExtendedKernelContext {
    static inline void* compileInfo;
    fe::PlatFormInfos* GetPlatformInfo() const { return &ascendsim::chip; }
    const char* GetCompiledJson() const { return "{}"; }
    template <class T> T* GetCompiledInfo() const { return static_cast<T*>(compileInfo); }
};

#define ASCENDSIM_SETTING(Name, field)                                     \
    ge::graphStatus Set##Name(decltype(field) value) { return field = value, 0; } \
    auto Get##Name() const { return field; }

struct TilingContext : TilingParseContext {
    uint64_t key = 0;
    uint32_t blocks = 0, unused = 0;
    size_t workspaces[16] = {}, workspaceCount = 0;
    TilingData tiling;
    ASCENDSIM_INPUT_GETTERS(Shape, static_cast<const StorageShape*>)
    ASCENDSIM_SETTING(TilingKey, key)
    ASCENDSIM_SETTING(BlockDim, blocks)
    ASCENDSIM_SETTING(NumBlocks, blocks)
    ASCENDSIM_SETTING(SimdNumBlocks, blocks)
    ASCENDSIM_SETTING(ScheduleMode, unused)
    ASCENDSIM_SETTING(LocalMemorySize, unused)
    ASCENDSIM_SETTING(DynUBufSize, unused)
    ASCENDSIM_SETTING(NeedAtomic, unused)
    ASCENDSIM_SETTING(TilingCond, unused)
    ASCENDSIM_SETTING(AicpuBlockDim, unused)
    const StorageShape* GetOutputShape(size_t at) const { return outputs.At(at); }
    int32_t GetDeterministic() const { return 0; }
    int32_t GetDeterministicLevel() const { return 0; }
    template <class T = void> const T* GetCompileInfo() const { return static_cast<const T*>(compileInfo); }
    size_t* GetWorkspaceSizes(size_t n) { return n <= std::size(workspaces) ? (workspaceCount = n, workspaces) : nullptr; }
    size_t GetWorkspaceNum() const { return workspaceCount; }
    TilingData* GetRawTilingData() { return &tiling; }
    template <class T> T* GetTilingData() {
        ascendsim::Reply("struct", __PRETTY_FUNCTION__, sizeof(T));
        return tiling.size = sizeof(T), static_cast<T*>(tiling.GetData());
    }
};
}  // namespace gert
