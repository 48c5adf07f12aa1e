// For: Cast ToFloat ToBfloat16 GetScalarBitcodeValue Ceil DivCeil CeilDivision AlignUp GetBitCount ScalarGetCountOfValue
// For: CountLeadingZero ScalarCountLeadingZero GetSFFValue ScalarGetSFFValue CountBitsCntSameAsSignBit
namespace AscendC {
template <typename T> float ToFloat(const T& value) { return float(value); }
inline bfloat16_t ToBfloat16(float value) { return value; }
inline bfloat16_t Cast(float value) { return value; }
inline float Cast(bfloat16_t value) { return value; }
template <typename From, typename To = void> auto GetScalarBitcodeValue(From value)
{
    std::conditional_t<std::is_void_v<To>, uint64_t, To> result{};
    return __builtin_memcpy(&result, &value, sizeof value < sizeof result ? sizeof value : sizeof result), result;
}

constexpr int32_t CeilDivision(int32_t value, int32_t divisor) { return divisor ? (value + divisor - 1) / divisor : 0; }
constexpr uint32_t DivCeil(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return DivCeil(value, unit) * unit; }
template <typename A, typename B> constexpr auto Ceil(A value, B divisor) -> decltype(value / divisor + 1) { return (value + divisor - 1) / divisor; }

template <int bit> int64_t GetBitCount(uint64_t value) { return __builtin_popcountll(bit ? value : ~value); }
template <int bit> int64_t GetSFFValue(uint64_t value) { return __builtin_ffsll(bit ? value : ~value) - 1; }
inline int64_t CountLeadingZero(uint64_t value) { return value ? __builtin_clzll(value) : 64; }
inline int64_t CountBitsCntSameAsSignBit(int64_t value) { return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value); }
template <int bit> int64_t ScalarGetCountOfValue(uint64_t value) { return GetBitCount<bit>(value); }
template <int bit> int64_t ScalarGetSFFValue(uint64_t value) { return GetSFFValue<bit>(value); }
inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }
}  // namespace AscendC
