// For: min max abs sqrt
// The vendor's compiler has these built in. The empty packs let the standard library's win where both are visible.
template <typename A, typename B, typename... None> constexpr std::common_type_t<A, B> min(A a, B b, None...) { return b < a ? b : a; }
template <typename A, typename B, typename... None> constexpr std::common_type_t<A, B> max(A a, B b, None...) { return a < b ? b : a; }
template <typename T, typename... None> constexpr auto abs(T value, None...) -> decltype(T(-value)) { return value < T(0) ? T(-value) : value; }
template <typename T, typename... None> auto sqrt(T value, None...) -> decltype(value * 1.0f) { return __builtin_sqrt(double(value)); }
