// For: ListTensorDesc TensorDesc
// A list argument holds the offset of its pointers, then each tensor's rank and shape, and then the pointers.
namespace AscendC {
template <typename T> class TensorDesc {
public:
    uint64_t rank_ = 0, index_ = 0, *shape_ = nullptr;
    T* data_ = nullptr;

    void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
    uint64_t GetDim() const { return rank_; }
    uint64_t GetIndex() const { return index_; }
    uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
    T* GetDataPtr() const { return data_; }
    GlobalTensor<T> GetDataObj() const
    {
        uint64_t size = sizeof(T);
        for (uint32_t axis = 0; axis < rank_; ++axis) size *= shape_[axis];
        return {data_, size, CacheMode::CACHE_MODE_NORMAL};
    }
};

class ListTensorDesc {
    GlobalTensor<uint64_t> words_;
    uint32_t pointers_ = 0, rank_ = 0, count_ = 0;

public:
    ListTensorDesc() {}
    ListTensorDesc(void* list, uint32_t = 0, uint32_t = 0) { Init(list); }
    void Init(void* list, uint32_t = 0, uint32_t = 0)
    {
        words_.SetGlobalBuffer((uint64_t*)list);
        const uint64_t first = words_.GetValue(1);
        pointers_ = words_.GetValue(0) / 8, rank_ = uint32_t(first), count_ = first >> 32;
        if (!count_) count_ = (pointers_ - 1) / (rank_ ? 1 + rank_ : 2);
    }
    uint32_t GetSize() const { return count_; }
    template <typename T> T* GetDataPtr(uint32_t index) const { return (T*)words_.GetValue(pointers_ + index); }
    template <typename T> void GetDesc(TensorDesc<T>& desc, uint32_t index) const
    {
        desc.rank_ = rank_, desc.index_ = index, desc.data_ = GetDataPtr<T>(index);
        for (uint32_t axis = 0; axis < rank_; ++axis) desc.shape_[axis] = words_.GetValue(2 + index * (1 + rank_) + axis);
    }
};
}  // namespace AscendC
