// The base library's 16-bit floats, which tiling code uses to read and write scalars.
#pragma once
#include "ge.h"

namespace Ops::Base {
template <int FRACTION> struct Float16 {
    static constexpr int ONE = 1 << FRACTION, TOP = 0x7fff >> FRACTION, BIAS = TOP / 2;
    Float16(float x = 0) {
        int exponent = std::max(std::ilogb(x), 1 - BIAS);
        int size = std::isnan(x) ? 0x7fff : exponent > BIAS ? TOP * ONE
                 : (exponent + BIAS - 1) * ONE + int(std::nearbyint(std::ldexp(std::fabs(x), FRACTION - exponent)));
        val = std::signbit(x) << 15 | size;
    }
    operator float() const {
        int exponent = val >> FRACTION & TOP, fraction = val % ONE;
        float size = exponent == TOP ? (fraction ? NAN : INFINITY)
                   : std::ldexp(fraction + (exponent ? ONE : 0), std::max(exponent, 1) - BIAS - FRACTION);
        return val >> 15 ? -size : size;
    }
    float toFloat() const { return *this; }
    union { uint16_t val, value; };
};
using fp16_t = Float16<10>;
using bfloat16 = Float16<7>;
}  // namespace Ops::Base
