// OpDef and the registration macros. A definition only reports its calls; Python makes sense of them.
#pragma once
#include "gert.h"
#include "tiling_data.h"

#define ASCENDSIM_PASTE_(a, b) a##b
#define ASCENDSIM_PASTE(a, b) ASCENDSIM_PASTE_(a, b)
#define ASCENDSIM_AT_START static const auto& ASCENDSIM_PASTE(ascendsim_start_, __COUNTER__) =
#define ASCENDSIM_IGNORED(Self, Name) template <class... A> Self& Name(const A&...) { return *this; }

namespace ascendsim {
struct Functions {
    Functions& Tiling(ge::graphStatus (*f)(gert::TilingContext*), size_t = 0) { return tiling = f, *this; }
    Functions& InferShape(ge::graphStatus (*f)(gert::InferShapeContext*)) { return shape = f, *this; }
    Functions& InferDataType(ge::graphStatus (*f)(gert::InferDataTypeContext*)) { return dtype = f, *this; }
    template <class Info> Functions& TilingParse(ge::graphStatus (*f)(gert::TilingParseContext*)) {
        return parse = f, makeInfo = []() -> void* { return new Info(); }, *this;
    }
    Functions& InputsDataDependency(std::initializer_list<int32_t> params) { return values.insert(values.end(), params), *this; }
    Functions& TilingInputsDataDependency(std::initializer_list<int32_t> params, std::initializer_list<int> = {}) { return InputsDataDependency(params); }
    Functions& OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }
    ASCENDSIM_IGNORED(Functions, InferShapeRange) ASCENDSIM_IGNORED(Functions, InferOutDataTypeSameWithFirstInput)
    ASCENDSIM_IGNORED(Functions, GenSimplifiedKey) ASCENDSIM_IGNORED(Functions, PrivateAttr)
    ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
    ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
    ge::graphStatus (*shape)(gert::InferShapeContext*) = nullptr;
    ge::graphStatus (*dtype)(gert::InferDataTypeContext*) = nullptr;
    void* (*makeInfo)() = nullptr;
    std::vector<int32_t> values;
};
Functions& FunctionsOf(const std::string& op);
}  // namespace ascendsim

namespace gert {
enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };
}

namespace optiling {
template <class... A> void OpCheckFuncHelper(const A&...) {}
}
#define FUNC_CHECK_SUPPORTED "check_supported"

namespace ops {
enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };
struct ScalarVar {
    template <class T> ScalarVar(ScalarType, T value) : value(value) {}
    operator long double() const { return value; }
    long double value;
};

#define ASCENDSIM_RECORDED(Name, ...) Part& Name(const __VA_ARGS__& value) { return Record(#Name, value); }
#define ASCENDSIM_ATTR(Name, ...) Part& Name() { return Record(#Name); } ASCENDSIM_RECORDED(Name, __VA_ARGS__)

// An input, output, attribute or chip configuration.
struct Part {
    static inline int count;
    int id = ++count;
    const char* op = "";
    Part(const char* = "") {}
    Part(const Part& other) { *this = other; }
    Part& operator=(const Part& other) { return op = other.op, Record("Copy", other.id); }
    template <class... A> Part& Record(const char* call, const A&... values) { return ascendsim::Reply("call", id, call, values...), *this; }
    Part& Child(const char* kind, const char* name) { Part* child = new Part; return Record(kind, name, child->id), *child; }
    Part& Input(const char* name) { return Child("Input", name); }
    Part& Output(const char* name) { return Child("Output", name); }
    ASCENDSIM_RECORDED(ParamType, Option) ASCENDSIM_RECORDED(AttrType, Option)
    ASCENDSIM_RECORDED(DataType, std::vector<ge::DataType>) ASCENDSIM_RECORDED(DataTypeList, std::vector<ge::DataType>)
    ASCENDSIM_RECORDED(Format, std::vector<ge::Format>) ASCENDSIM_RECORDED(FormatList, std::vector<ge::Format>)
    ASCENDSIM_RECORDED(InitValue, uint64_t) ASCENDSIM_RECORDED(InitValue, ScalarVar) ASCENDSIM_RECORDED(InitValue, std::vector<ScalarVar>)
    ASCENDSIM_ATTR(Bool, bool) ASCENDSIM_ATTR(Int, int64_t) ASCENDSIM_ATTR(Float, float) ASCENDSIM_ATTR(String, std::string)
    ASCENDSIM_ATTR(ListBool, std::vector<bool>) ASCENDSIM_ATTR(ListInt, std::vector<int64_t>)
    ASCENDSIM_ATTR(ListFloat, std::vector<float>) ASCENDSIM_ATTR(ListListInt, std::vector<std::vector<int64_t>>)
    Part& Follow(const char* name, FollowType what = FollowType::ALL) { return Record("Follow", name, int(what)); }
    Part& ValueDepend(Option, DependScope = DependScope::ALL) { return Record("ValueDepend"); }
    Part& OutputShapeDependOnCompute() { return Record("OutputShapeDependOnCompute"); }
    Part& ExtendCfgInfo(const char* key, const char* value) { return Record("ExtendCfgInfo", key, value); }
    Part& AddConfig(const char* soc, const Part& config = {}) { return Record("AddConfig", soc, config.id); }
    Part& SetTiling(ge::graphStatus (*f)(gert::TilingContext*)) { return ascendsim::FunctionsOf(op).Tiling(f), *this; }
    // The rest steer graph compilation and API generation, not the kernel.
    Part& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
    Part& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
    Part& DataTypeForBinQuery(const std::vector<ge::DataType>&) { return *this; }
    ASCENDSIM_IGNORED(Part, AutoContiguous) ASCENDSIM_IGNORED(Part, IgnoreContiguous) ASCENDSIM_IGNORED(Part, Scalar)
    ASCENDSIM_IGNORED(Part, ScalarList) ASCENDSIM_IGNORED(Part, To) ASCENDSIM_IGNORED(Part, Version)
    ASCENDSIM_IGNORED(Part, Comment) ASCENDSIM_IGNORED(Part, DynamicCompileStaticFlag) ASCENDSIM_IGNORED(Part, DynamicFormatFlag)
    ASCENDSIM_IGNORED(Part, DynamicRankSupportFlag) ASCENDSIM_IGNORED(Part, DynamicShapeSupportFlag)
    ASCENDSIM_IGNORED(Part, NeedCheckSupportFlag) ASCENDSIM_IGNORED(Part, PrecisionReduceFlag)
    ASCENDSIM_IGNORED(Part, SetCheckSupport) ASCENDSIM_IGNORED(Part, SetOpSelectFormat) ASCENDSIM_IGNORED(Part, SetOpSupportInfo)
    ASCENDSIM_IGNORED(Part, SetOpSpecInfo) ASCENDSIM_IGNORED(Part, SetParamGeneralize)
    ASCENDSIM_IGNORED(Part, LaunchWithZeroEleOutputTensors) ASCENDSIM_IGNORED(Part, GetCheckSupport)
};
using OpParamDef = Part;
using OpAttrDef = Part;
using OpAICoreConfig = Part;
using OpAICoreDef = Part;

class OpDef {
public:
    explicit OpDef(const char* name) { self.op = name, self.Record("OpDef", name); }
    Part& Input(const char* name) { return self.Input(name); }
    Part& Output(const char* name) { return self.Output(name); }
    Part& Attr(const char* name) { return self.Child("Attr", name); }
    Part& AICore() { return self; }
    OpDef& SetInferShape(ge::graphStatus (*f)(gert::InferShapeContext*)) { return ascendsim::FunctionsOf(self.op).InferShape(f), *this; }
    OpDef& SetInferDataType(ge::graphStatus (*f)(gert::InferDataTypeContext*)) { return ascendsim::FunctionsOf(self.op).InferDataType(f), *this; }
    ASCENDSIM_IGNORED(OpDef, SetInferShapeRange) ASCENDSIM_IGNORED(OpDef, Comment)
    ASCENDSIM_IGNORED(OpDef, EnableFallBack) ASCENDSIM_IGNORED(OpDef, FormatMatchMode)

private:
    Part self;
};
}  // namespace ops

namespace ascendsim {
// Definitions run after main starts, since they may read globals that come later in their file.
int Define(void (*define)());
}

#define OP_ADD(Op, ...) ASCENDSIM_AT_START ascendsim::Define([] { new Op(#Op); })
#define REGISTER_OP_AICORE_CONFIG(Op, soc, ...) \
    ASCENDSIM_AT_START ascendsim::Define([] { ops::Part().Record("OpDef", #Op).AddConfig(#soc, (__VA_ARGS__)()); })
#define IMPL_OP(Op) ASCENDSIM_AT_START ascendsim::FunctionsOf(#Op)
#define IMPL_OP_OPTILING IMPL_OP
#define IMPL_OP_INFERSHAPE IMPL_OP
#define DEVICE_IMPL_OP_OPTILING IMPL_OP
#define ASCENDC_EXTERN_C

inline void ascendsim::Saved(const char* signature, size_t nbytes) { Reply("struct", signature, nbytes); }
#define REGISTER_TILING_DATA_CLASS(Op, Name) ASCENDSIM_AT_START ascendsim::Define([] { Name data; ascendsim::Reply("class", #Op, #Name, sizeof data); });

// Template arguments are packed into the key from bit 0 up. Python reads them out again for the kernel.
namespace ascendsim {
struct KeyField { int bits; std::vector<uint64_t> choices = {}; };  // choices: the mode, then its ranges and values
uint64_t PackKey(const std::vector<KeyField>& fields, std::vector<uint64_t> values);
}  // namespace ascendsim
#define ASCENDC_TPL_ARGS_DECL(op, ...) static const std::vector<ascendsim::KeyField> ascendsim_key_fields{__VA_ARGS__}
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ascendsim::KeyField{bits, {__VA_ARGS__}}
#define ASCENDC_TPL_BOOL_DECL(...) ascendsim::KeyField{1}
#define ASCENDC_TPL_DTYPE_DECL(...) ascendsim::KeyField{8}
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_SEL(...)
#define GET_TPL_TILING_KEY(...) ascendsim::PackKey(ascendsim_key_fields, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
