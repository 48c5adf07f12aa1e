// For: MrgSort
// The library's form is the basic call, and then a look at how far it got.
namespace AscendC {
template <typename T, bool stops = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const uint16_t* lengths, uint32_t* taken, uint16_t validBit, int32_t repeatTime)
{
    MrgSort(dst, lists, MrgSort4Info(lengths, stops, validBit, repeatTime));
    if constexpr (stops) {
        uint16_t counts[4];
        GetMrgSortResult(counts[0], counts[1], counts[2], counts[3]);
        for (int at = 0; at < 4; ++at) taken[at] = counts[at];
    }
}
}  // namespace AscendC
