// LocalTensor and GlobalTensor.
#pragma once
#include "floats.h"

namespace AscendC {
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
enum class CacheRwMode { READ = 1, WRITE, RW };

struct ShapeInfo {
    uint8_t shapeDim = 0, originalShapeDim = 0;
    DataFormat dataFormat = DataFormat::ND;
    uint32_t shape[8], originalShape[8];

    ShapeInfo() {}
    ShapeInfo(uint8_t rank, const uint32_t* sizes, DataFormat format = DataFormat::ND) : ShapeInfo(rank, sizes, rank, sizes, format) {}
    ShapeInfo(uint8_t rank, const uint32_t* sizes, uint8_t original_rank, const uint32_t* original_sizes, DataFormat format)
        : shapeDim(rank), originalShapeDim(original_rank), dataFormat(format)
    {
        __builtin_memcpy(shape, sizes, 4 * rank), __builtin_memcpy(originalShape, original_sizes, 4 * original_rank);
    }
};

struct Shaped {
    ShapeInfo shapeInfo_;
    void SetShapeInfo(const ShapeInfo& info) { shapeInfo_ = info; }
    ShapeInfo GetShapeInfo() const { return shapeInfo_; }
};

template <typename T> class LocalTensor : public Shaped {
public:
    using PrimType = T;
    ascendsim::Ticket ticket_{};
    int64_t offset_ = 0;  // bytes into the buffer
    int64_t end_ = -1;    // likewise, if it is not the buffer's own end
    struct { uint8_t logicPos = uint8_t(TPosition::VECCALC); } address_;

    LocalTensor() {}
    LocalTensor(TPosition position, uint32_t address, uint32_t count) : address_{uint8_t(position)} { InitBuffer(address, count); }
    LocalTensor(ascendsim::Ticket ticket, TPosition position, int64_t offset = 0, int64_t end = -1)
        : ticket_(ticket), offset_(offset), end_(end), address_{uint8_t(position)} {}

    void InitBuffer(uint32_t address, uint32_t count)
    {
        ticket_ = ascendsim::new_ticket(), offset_ = 0, end_ = -1;
        ascendsim::record("Place", TPosition(address_.logicPos), address, bytes(count));
    }
    LocalTensor operator[](uint32_t at) const { return {ticket_, position(), offset_ + bytes(at), end_}; }
    template <typename U> LocalTensor<U> ReinterpretCast() const { return {ticket_, position(), offset_, end_}; }

    T GetValue(uint32_t at) const { return *element("GetValue", at); }
    template <typename U> void SetValue(uint32_t at, U value) const { *element("SetValue", at) = T(value); }
    T& operator()(uint32_t at) const { return *element("operator()", at); }
    uint64_t GetPhyAddr(uint32_t at = 0) const
    {
        return (uint64_t)ascendsim::ub_pointer(ascendsim::ask("Expose", ticket_)[0] + offset_ + bytes(at));
    }

    uint32_t GetLength() const { return (end_ < 0 ? ascendsim::place_of(ticket_).nbytes : end_) - offset_; }
    uint32_t GetSize() const { return int64_t(GetLength()) * 8 / ascendsim::bits_of<T>; }
    void SetBufferLen(uint32_t nbytes) { end_ = offset_ + nbytes; }
    void SetSize(uint32_t count) { SetBufferLen(bytes(count)); }
    int32_t GetPosition() const { return address_.logicPos; }

    // dst = a + b is the instruction's first form, over the whole of dst.
    struct Pending { const char* form; const LocalTensor &a, &b; };
    Pending operator+(const LocalTensor& other) const { return {"Add/0", *this, other}; }
    Pending operator-(const LocalTensor& other) const { return {"Sub/0", *this, other}; }
    Pending operator*(const LocalTensor& other) const { return {"Mul/0", *this, other}; }
    Pending operator/(const LocalTensor& other) const { return {"Div/0", *this, other}; }
    Pending operator&(const LocalTensor& other) const { return {"And/0", *this, other}; }
    Pending operator|(const LocalTensor& other) const { return {"Or/0", *this, other}; }
    template <int = 0> void operator=(const Pending& sum) { ascendsim::record(sum.form, *this, sum.a, sum.b, GetSize()); }

    // Likewise dst = a < b, over the whole of a. The numbers are those of CMPMODE.
    struct Test { int mode; const LocalTensor &a, &b; using Compared = T; };
    Test operator<(const LocalTensor& other) const { return {0, *this, other}; }
    Test operator>(const LocalTensor& other) const { return {1, *this, other}; }
    Test operator==(const LocalTensor& other) const { return {2, *this, other}; }
    Test operator<=(const LocalTensor& other) const { return {3, *this, other}; }
    Test operator>=(const LocalTensor& other) const { return {4, *this, other}; }
    Test operator!=(const LocalTensor& other) const { return {5, *this, other}; }
    template <typename Other, typename = typename Other::Compared> void operator=(const Other& test)
    {
        ascendsim::record("Compare/0", *this, test.a, test.b, test.mode, test.a.GetSize());
    }

private:
    static int64_t bytes(int64_t count) { return count * ascendsim::bits_of<T> / 8; }
    TPosition position() const { return TPosition(address_.logicPos); }
    T* element(const char* op, uint32_t at) const { return (T*)ascendsim::touch(op, ticket_, offset_ + bytes(at), sizeof(T)); }
};

template <typename T> class GlobalTensor : public Shaped {
public:
    using PrimType = T;
    T* address_ = nullptr;
    uint64_t size_ = 0;
    CacheMode cacheMode_ = CacheMode::CACHE_MODE_NORMAL;

    GlobalTensor() {}
    GlobalTensor(T* address, uint64_t size, CacheMode mode) : address_(address), size_(size), cacheMode_(mode) {}

    void SetGlobalBuffer(T* address, uint64_t size = 0) { address_ = (T*)ascendsim::in_gm(address), size_ = size; }
    template <auto = 0> void SetL2CacheHint(CacheMode mode) { cacheMode_ = mode; }
    GlobalTensor operator[](uint64_t at) const { return {GetPhyAddr(at), size_ > at ? size_ - at : 0, cacheMode_}; }
    template <typename U> GlobalTensor<U> ReinterpretCast() const { return {(U*)address_, size_ * sizeof(T) / sizeof(U), cacheMode_}; }

    T GetValue(uint64_t at) const { return *element("GetValue", at); }
    void SetValue(uint64_t at, T value) const { *element("SetValue", at) = value; }
    T& operator()(uint64_t at) const { return *element("operator()", at); }
    T* GetPhyAddr(uint64_t at = 0) const { return (T*)((char*)address_ + int64_t(at) * ascendsim::bits_of<T> / 8); }
    uint64_t GetSize() const { return size_; }

private:
    T* element(const char* op, uint64_t at) const { return (T*)ascendsim::touch(op, {-1}, int64_t(address_ + at), sizeof(T)); }
};

// The tensors that raw pointers stand for. Ticket 1 is the whole of UB, and each core's starts on a new MiB.
template <typename T> auto ub_tensor(const T* pointer)
{
    using Element = std::conditional_t<std::is_void_v<T>, uint8_t, T>;
    return LocalTensor<Element>({1}, TPosition::VECCALC, uint64_t(pointer) % (1 << 20));
}
template <typename T> auto gm_tensor(const T* pointer)
{
    using Element = std::conditional_t<std::is_void_v<T>, uint8_t, T>;
    return GlobalTensor<Element>((Element*)pointer, 0, CacheMode::CACHE_MODE_NORMAL);
}

template <typename T> void put_argument(const LocalTensor<T>& tensor)
{
    using namespace ascendsim;
    open_list("local"), put_text(dtype_name<T>()), put_word(tensor.offset_), put_moving(tensor.ticket_.number), close_list();
}

template <typename T> void put_argument(const GlobalTensor<T>& tensor)
{
    using namespace ascendsim;
    open_list("global"), put_text(dtype_name<T>()), put_word(Word(tensor.cacheMode_)), put_operand(Word(tensor.address_)), close_list();
}

// Prints the first elements, as the device would on the host's console.
template <typename Tensor, typename... Shape> void DumpTensor(const Tensor& tensor, uint32_t label, uint32_t count, const Shape&...)
{
    using T = typename Tensor::PrimType;
    ascendsim::ask("Print");
    const T* elements;
    if constexpr (std::is_same_v<Tensor, GlobalTensor<T>>) elements = tensor.address_;
    else elements = (T*)ascendsim::ub_pointer(ascendsim::place_of(tensor.ticket_).address + tensor.offset_);
    __builtin_printf("DumpTensor: desc=%u, core=%d, data_type=%s\n[", label, int(block_idx), ascendsim::dtype_name<T>());
    for (uint32_t at = 0; at < count; ++at) {
        if constexpr (ascendsim::is_whole<T>) __builtin_printf(at ? ", %ld" : "%ld", long(elements[at]));
        else __builtin_printf(at ? ", %g" : "%g", double(elements[at]));
    }
    __builtin_printf("]\n");
}
}  // namespace AscendC
