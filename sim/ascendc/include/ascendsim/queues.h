// TPipe and what it allocates. Each object is a ticket; the simulator keeps the state.
#pragma once
#include "tensors.h"

namespace AscendC {
using QuePosition = TPosition;
using TEventID = int8_t;
using TBufHandle = uint8_t*;
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

template <TPosition source, TPosition target, int32_t depth, auto mask = 0> class TQueBind {
    static constexpr TPosition position = target == TPosition::GM ? source : target;

public:
    ascendsim::Ticket ticket_{};

    template <typename T> LocalTensor<T> AllocTensor() { return ascendsim::record("AllocTensor", ticket_), made<T>(); }
    template <typename T> LocalTensor<T> DeQue() { return ascendsim::record("DeQue", ticket_), made<T>(); }
    template <TPosition, TPosition, typename T> LocalTensor<T> DeQue() { return DeQue<T>(); }
    template <typename T> void AllocTensor(LocalTensor<T>& tensor) { tensor = AllocTensor<T>(); }
    template <typename T> void DeQue(LocalTensor<T>& tensor) { tensor = DeQue<T>(); }
    template <typename T> bool EnQue(const LocalTensor<T>& tensor) { return ascendsim::record("EnQue", ticket_, tensor.ticket_), true; }
    template <TPosition from, TPosition to, typename T> bool EnQue(const LocalTensor<T>& tensor)
    {
        return ascendsim::record("EnQueBetween", ticket_, tensor.ticket_, from, to), true;
    }
    template <typename T> void FreeTensor(const LocalTensor<T>& tensor) { ascendsim::record("FreeTensor", ticket_, tensor.ticket_); }
    void FreeAllEvent() { ascendsim::record("FreeAllEvent", ticket_); }

    int32_t GetTensorCountInQue() { return ascendsim::ask("QueueState", ticket_)[0]; }
    bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
    bool VacantInQue() { return ascendsim::ask("QueueState", ticket_)[1] > 0; }
    bool HasIdleBuffer() { return ascendsim::ask("QueueState", ticket_)[2] > 0; }

    // A user's own pool lays a queue's buffers out with these. They must follow one another.
    void InitStartBufHandle(TBufHandle, uint8_t count, uint32_t) { count_ = count; }
    template <typename Pool> void InitBufHandle(Pool* pool, uint32_t index, TBufHandle, uint32_t address, uint32_t nbytes)
    {
        if (!index) pool->SetCurAddr(address), pool->Source().InitBuffer(*this, count_, nbytes);
        else if (address != pool->GetCurAddr() - (count_ - index) * nbytes) ascendsim::ask("Refuse", "A queue with gaps between its buffers is not modelled");
    }

private:
    uint8_t count_ = 0;
    template <typename T> static LocalTensor<T> made() { return {ascendsim::new_ticket(), position}; }
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue : public TQueBind<position == TPosition::VECIN ? TPosition::GM : position, position == TPosition::VECOUT ? TPosition::GM : position, depth, mask> {};

template <TPosition position = TPosition::VECCALC> class TBuf {
public:
    ascendsim::Ticket ticket_{};

    template <typename T> LocalTensor<T> Get() const { return {ticket_, position}; }
    template <typename T> LocalTensor<T> Get(uint32_t count) const { return GetWithOffset<T>(count, 0); }
    template <typename T> LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset) const
    {
        return {ticket_, position, offset, offset + count * ascendsim::bits_of<T> / 8};
    }
    template <typename T> LocalTensor<T> AllocTensor() const { return Get<T>(); }
    template <typename T> LocalTensor<T> DeQue() const { return Get<T>(); }
    template <typename T> void EnQue(const LocalTensor<T>&) const {}
    template <typename T> void FreeTensor(const LocalTensor<T>&) const {}

    void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) {}
    template <typename Pool> void InitBufHandle(Pool* pool, uint32_t, TBufHandle, uint32_t address, uint32_t nbytes)
    {
        pool->SetCurAddr(address), pool->Source().InitBuffer(*this, nbytes);
    }
};

// What TPipe and TBufPool have in common. The TPipe itself is ticket 0.
class BufferSource {
public:
    ascendsim::Ticket ticket_{};

    template <TPosition source, TPosition target, int32_t depth, auto mask>
    bool InitBuffer(TQueBind<source, target, depth, mask>& queue, uint8_t count, uint32_t nbytes)
    {
        return make(queue, "InitQueue", source, target, depth, count, nbytes);
    }
    template <TPosition position> bool InitBuffer(TBuf<position>& buffer, uint32_t nbytes) { return make(buffer, "InitBuffer", position, nbytes); }
    template <typename Pool, typename Shared = BufferSource> bool InitBufPool(Pool& pool, uint32_t nbytes, const Shared& shared = {})
    {
        return make(pool, "InitBufPool", nbytes, shared.ticket_);
    }
    void Reset() { ascendsim::record("Reset", ticket_); }

private:
    template <typename Made, typename... Arguments> bool make(Made& made, const char* call, const Arguments&... arguments)
    {
        ascendsim::record(call, ticket_, arguments...);
        return made.ticket_ = ascendsim::new_ticket(), true;
    }
};

template <TPosition, uint32_t = 4> class TBufPool : public BufferSource {};

// Makes a user's own class a pool.
#define EXTERN_IMPL_BUFPOOL(Pool, position, buffers)                                         \
public:                                                                                      \
    static constexpr AscendC::TPosition poolPos = position;                                  \
    ascendsim::Ticket ticket_{};                                                             \
    uint8_t bufferCount_ = 0;                                                                \
    AscendC::BufferSource Source() const { return {ticket_}; }                               \
    void Init() {}                                                                           \
    void Reset() { bufferCount_ = 0, Source().Reset(); }                                     \
    AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; }                            \
    uint32_t GetCurAddr() { return ascendsim::ask("GetPoolTop", ticket_)[0]; }               \
    void SetCurAddr(uint32_t address) { ascendsim::record("SetPoolTop", ticket_, address); } \
    uint8_t GetCurBufSize() { return bufferCount_; }                                         \
    void SetCurBufSize(uint8_t count) { bufferCount_ = count; }

class TPipe : public BufferSource {
public:
    TPipe() { Init(); }
    ~TPipe() { Destroy(); }
    void Init() { ascendsim::record("InitPipe", ascendsim::current_pipe != this), ascendsim::current_pipe = this; }
    void Destroy() { ascendsim::record("Destroy", true); }
    void DestroyWithoutPipeAll() { ascendsim::record("Destroy", false); }

    template <HardEvent event> TEventID AllocEventID() { return ascendsim::ask("AllocEventID", event)[0]; }
    template <HardEvent event> void ReleaseEventID(TEventID id) { ascendsim::record("ReleaseEventID", event, id); }
    template <HardEvent event> TEventID FetchEventID() { return FetchEventID(event); }
    TEventID FetchEventID(HardEvent event) { return ascendsim::ask_once("FetchEventID", int(event)); }
};

template <typename T, TPosition position> bool PopStackBuffer(LocalTensor<T>& tensor)
{
    return ascendsim::record("PopStackBuffer", position), tensor = {ascendsim::new_ticket(), position}, true;
}

template <Hardware memory = Hardware::UB> class LocalMemAllocator {
    static constexpr TPosition home = memory == Hardware::UB ? TPosition::VECCALC : TPosition::A1;
    uint32_t next_ = 0;

public:
    uint32_t GetCurAddr() const { return next_; }
    template <TPosition position, typename T> LocalTensor<T> Alloc(uint32_t count)
    {
        LocalTensor<T> tensor(position, next_, count);
        return next_ += count * ascendsim::bits_of<T> / 8, tensor;
    }
    template <TPosition position, typename T, uint32_t count> LocalTensor<T> Alloc() { return Alloc<position, T>(count); }
    template <typename T> LocalTensor<T> Alloc(uint32_t count) { return Alloc<home, T>(count); }
    template <typename T, uint32_t count> LocalTensor<T> Alloc() { return Alloc<home, T>(count); }
};
}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return static_cast<AscendC::TPipe*>(ascendsim::current_pipe); }
namespace AscendC { using ::GetTPipePtr; }
