// The chip, as host code sees it. The figures come from Python with each request.
#pragma once
#include "ge.h"

enum class NpuArch : uint32_t {
    DAV_1001 = 1001, DAV_2002 = 2002, DAV_2102 = 2102, DAV_2201 = 2201, DAV_3002 = 3002, DAV_3003 = 3003,
    DAV_3004 = 3004, DAV_3102 = 3102, DAV_3113 = 3113, DAV_3505 = 3505, DAV_3510 = 3510, DAV_5102 = 5102, DAV_RESV = 0xffff
};

namespace fe {
enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };
struct PlatFormInfos {
    uint32_t GetCoreNum() const { return vectorCores; }
    uint32_t GetCoreNumByType(const std::string& type) const { return type == "VectorCore" ? vectorCores : cubeCores; }
    void GetLocalMemSize(LocalMemType memory, uint64_t& size) const { size = bytes[int(memory)]; }
    bool GetPlatformRes(const std::string&, const std::string& key, std::string& value) const {
        return texts.count(key) && (value = texts.at(key), true);
    }
    bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const {
        return GetPlatformRes(section, key, value);
    }
    uint64_t vectorCores, cubeCores, systemWorkspace, ubReserved, bytes[10];
    std::map<std::string, std::string> texts;
};
}  // namespace fe

namespace ascendsim {
extern fe::PlatFormInfos chip;
}

namespace platform_ascendc {
enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_95 = ASCEND950, ASCEND910_55, AS31XM1, ASCEND031,
    ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, BS9SX1A, BS9SX2A, MC61AM21A, MC62, MC62CM12A = MC62,
    KIRINX90, KIRIN9030, ASCEND350, RESERVED_VERSION = 99999
};

class PlatformAscendC {
public:
    explicit PlatformAscendC(const fe::PlatFormInfos*) {}
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAiv() const { return ascendsim::chip.vectorCores; }
    uint32_t GetCoreNumAic() const { return ascendsim::chip.cubeCores; }
    uint32_t GetCoreNumVector() const { return 0; }  // the 310P's separate vector cores
    uint32_t GetVecRegLen() const { return 256; }
    uint32_t GetLibApiWorkSpaceSize() const { return ascendsim::chip.systemWorkspace; }
    SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }  // also on the 910_93 series
    NpuArch GetCurNpuArch() const { return NpuArch::DAV_2201; }
    void ReserveLocalMemory(ReservedSize size) { reserved = 8192 << int(size); }
    void GetCoreMemSize(CoreMemType memory, uint64_t& size) const {
        size = ascendsim::chip.bytes[int(memory)] - (memory == CoreMemType::UB ? ascendsim::chip.ubReserved + reserved : 0);
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
        return !cubes || cubes > vectors ? slices : (slices + vectors / cubes - 1) / (vectors / cubes);
    }
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const { return CalcTschBlockDim(slices, cubes, vectors); }

private:
    uint32_t reserved = 0;
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* = nullptr) {
        static PlatformAscendC platform(nullptr);
        return &platform;
    }
};
}  // namespace platform_ascendc
