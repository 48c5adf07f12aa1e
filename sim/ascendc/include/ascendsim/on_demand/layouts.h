// For: MakeLayout MakeShape MakeStride
// As much of a layout as TransData takes.
namespace AscendC {
struct Extents { int rank; uint32_t sizes[8]; };
template <typename... Sizes> constexpr Extents MakeShape(Sizes... sizes) { return {sizeof...(sizes), {uint32_t(sizes)...}}; }
template <typename... Sizes> constexpr Extents MakeStride(Sizes... sizes) { return MakeShape(sizes...); }
struct Layout { Extents shape, stride; };
constexpr Layout MakeLayout(Extents shape, Extents stride) { return {shape, stride}; }
}  // namespace AscendC
