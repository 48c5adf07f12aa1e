// The host's half of the library, for a source that holds both a kernel and its host code.
#pragma once
#include "../kernel_operator.h"

// In an operator project's kernel this is a macro, and the host code is built apart.
#ifndef DT_FLOAT
#include "../../../operator/include/host/tiling_data.h"
#include "../ascendsim/host_library.h"

#define REGISTER_TILING_DATA_CLASS(Op, Name)

namespace ascendsim {
#ifdef ASCENDSIM_CHIP
inline fe::PlatFormInfos chip{ASCENDSIM_CHIP};
#endif
inline void Saved(const char*, size_t) {}
inline std::vector<uint32_t> consult(const std::vector<Word>& question)
{
    const Word* answer = ask("Library", Items<Word>{question.data(), int(question.size())});
    return {answer + 1, answer + 1 + *answer};
}
}  // namespace ascendsim
#endif
