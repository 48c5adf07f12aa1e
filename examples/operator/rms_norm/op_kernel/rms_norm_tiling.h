// Shared by the host, which fills it in, and the kernel.
#pragma once
#include <cstdint>

#include "ascendc/host_api/tiling/template_argument.h"

struct RmsNormTilingData {
    uint32_t rows;
    uint32_t columns;
    uint32_t rowsPerCore;
    uint32_t buffers;
    float eps;
};

// The kernel is built twice: with and without gamma.
ASCENDC_TPL_ARGS_DECL(RmsNorm, ASCENDC_TPL_BOOL_DECL(HAS_GAMMA, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(HAS_GAMMA, 0, 1)));
