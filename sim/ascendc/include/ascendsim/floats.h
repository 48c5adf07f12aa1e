// half and bfloat16_t. They are classes, so that every operation rounds, whichever compiler builds them.
#pragma once
#include "runtime.h"

namespace ascendsim {
template <int FRACTION> struct Float16 {
    static constexpr const char* dtype = FRACTION == 10 ? "float16" : "bfloat16";
    static constexpr int BIAS = (1 << (14 - FRACTION)) - 1;
    static constexpr uint16_t INFINITE = 0x7FFF >> FRACTION << FRACTION;
    uint16_t val;

    Float16() = default;
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
    constexpr Float16(T value) : val(nearest(double(value))) {}
    template <int OTHER> explicit constexpr Float16(Float16<OTHER> other) : val(nearest(float(other))) {}

    // Templates, so that the class stays trivial.
    template <int = 0> Float16(const volatile Float16& other) : val(other.val) {}
    template <int = 0> void operator=(Float16 other) volatile { val = other.val; }
    operator float() const volatile { return Float16(*this); }

    constexpr operator float() const
    {
        const uint64_t exponent = (val & 0x7FFF) >> FRACTION, fraction = val & ((1 << FRACTION) - 1);
        if ((val & INFINITE) == INFINITE) return __builtin_bit_cast(float, uint32_t(val >> 15 << 31 | 0x7F800000 | fraction << (23 - FRACTION)));
        const double magnitude = (exponent ? fraction + (1 << FRACTION) : 2 * fraction) * __builtin_bit_cast(double, (exponent + 1023 - BIAS - FRACTION) << 52);
        return float(val >> 15 ? -magnitude : magnitude);
    }
    constexpr Float16 operator-() const { return -float(*this); }

    // Ties go to even.
    static constexpr uint16_t nearest(double value)
    {
        const uint64_t bits = __builtin_bit_cast(uint64_t, value), sign = bits >> 63 << 15;
        const int exponent = int(bits >> 52 & 0x7FF) - 1023 + BIAS;
        if (value != value) return 0x7FFF;
        if (exponent > 2 * BIAS) return sign | INFINITE;
        if (exponent < -FRACTION) return sign;
        const int dropped = 52 - FRACTION + (exponent < 1 ? 1 - exponent : 0);
        const uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
        const uint64_t rounded = (significand + (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
        return sign | (rounded + (exponent < 1 ? 0 : uint64_t(exponent - 1) << FRACTION));
    }
};

#define ASCENDSIM_ARITHMETIC(op)                                                                                   \
    template <int F> constexpr Float16<F> operator op(Float16<F> a, Float16<F> b) { return float(a) op float(b); } \
    template <int F, typename T> constexpr Float16<F>& operator op##=(Float16<F>& a, T b) { return a = a op b; }
ASCENDSIM_ARITHMETIC(+) ASCENDSIM_ARITHMETIC(-) ASCENDSIM_ARITHMETIC(*) ASCENDSIM_ARITHMETIC(/)

struct Int4 {
    static constexpr const char* dtype = "int4";
    uint8_t storage;

    Int4() = default;
    constexpr Int4(int value) : storage(value & 15) {}
    constexpr operator int8_t() const { return int8_t(storage << 4) >> 4; }
};
template <typename T> constexpr Word bits_of = std::is_same_v<T, Int4> ? 4 : 8 * sizeof(T);
}  // namespace ascendsim

using half = ascendsim::Float16<10>;
using float16_t = half;
using float32_t = float;
using bfloat16_t = ascendsim::Float16<7>;
namespace AscendC { using int4b_t = ascendsim::Int4; }
