// The rounding helpers of the operator repositories' base library, for host and kernel code alike.
#pragma once

namespace Ops::Base {
template <class T> constexpr T FloorDiv(T x, T y) { return y ? x / y : x; }
template <class T> constexpr T CeilDiv(T x, T y) { return y ? x / y + (x % y != 0 && (x < 0) == (y < 0)) : x; }
template <class T> constexpr T CeilAlign(T x, T unit) { return CeilDiv(x, unit) * unit; }
template <class T> constexpr T FloorAlign(T x, T unit) { return FloorDiv(x, unit) * unit; }
template <class... Context> constexpr unsigned GetUbBlockSize(Context...) { return 32; }
template <class... Context> constexpr unsigned GetVRegSize(Context...) { return 256; }
}  // namespace Ops::Base
