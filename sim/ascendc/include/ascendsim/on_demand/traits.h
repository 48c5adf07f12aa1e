// For: Std IsSameType IsSameTypeV Conditional SupportType SupportBytes Tuple PrimT
namespace AscendC {
template <typename T> using PrimT = T;
template <typename A, typename B> struct IsSameType : std::is_same<A, B> {};
template <typename A, typename B> constexpr bool IsSameTypeV = std::is_same_v<A, B>;
template <bool condition, typename A, typename B> struct Conditional : std::conditional<condition, A, B> {};
template <typename...> struct Tuple {};
template <typename T, typename... Choices> constexpr bool SupportType() { return (std::is_same_v<T, Choices> || ...); }
template <typename T, int... sizes> constexpr bool SupportBytes() { return ((sizeof(T) == sizes) || ...); }

namespace Std {
using namespace std;
template <typename T, typename... Choices> constexpr bool is_one_of_v = SupportType<T, Choices...>();
template <typename T, typename... Choices> struct is_one_of : bool_constant<is_one_of_v<T, Choices...>> {};
template <typename T> using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;
template <size_t value> using Int = integral_constant<size_t, value>;
template <typename A, typename B> constexpr A min(A a, B b) { return b < a ? A(b) : a; }
template <typename A, typename B> constexpr A max(A a, B b) { return a < b ? A(b) : a; }
template <typename T> constexpr T abs(T value) { return value < T(0) ? T(-value) : value; }
template <typename T> T sqrt(T value) { return T(__builtin_sqrt(double(value))); }
template <typename A, typename B> constexpr auto ceil_division(A value, B divisor) { return (value + divisor - 1) / divisor; }
template <typename A, typename B> constexpr auto ceil_div(A value, B divisor) { return ceil_division(value, divisor); }
template <typename A, typename B> constexpr auto ceil_align(A value, B unit) { return ceil_division(value, unit) * unit; }
}  // namespace Std
}  // namespace AscendC
