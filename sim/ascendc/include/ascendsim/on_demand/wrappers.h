// For: TQueSync AscendCUtils
namespace AscendC {
template <pipe_t source, pipe_t target> struct TQueSync {
    void SetFlag(TEventID id) { source == target ? pipe_barrier(source) : set_flag(source, target, id); }
    void WaitFlag(TEventID id) { if (source != target) wait_flag(source, target, id); }
};

// Internal to the vendor's library, but operators use it.
struct AscendCUtils {
    template <typename T, bool sets = true> static void SetMask(uint64_t high, uint64_t low) { if (sets) SetVectorMask<T>(high, low); }
    template <typename T, bool sets = true> static void SetMask(int32_t lanes) { if (sets) SetVectorMask<T>(lanes); }
    template <typename T = void> static void SetMaskCount() { set_mask_count(); }
    template <typename T = void> static void SetMaskNorm() { set_mask_norm(); }
    template <bool sets = true> static void ResetMask() { if (sets) set_vector_mask(FULL_MASK, FULL_MASK); }
    static void SetOverflow(uint64_t keeps_infinities) { SetSaturationFlag<SaturationMode::FLOAT>(!keeps_infinities); }
    static int64_t GetRsvdCnt() { return get_rsvd_cnt(); }
    static constexpr int32_t GetBitSize(int32_t nbytes) { return nbytes * ONE_BYTE_BIT_SIZE; }
    static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    static constexpr int32_t GetC0Count(int32_t element_bytes) { return DEFAULT_C0_SIZE / element_bytes; }
};
}  // namespace AscendC
