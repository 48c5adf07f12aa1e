// The library's functions for host code, in a whole program or in an operator's host process. The simulator answers them.
#pragma once
#include "../../../operator/include/host/platform.h"
#include "runtime.h"

namespace ascendsim {
// Takes a function's number and then its inputs. Each kind of host has its own way to ask.
std::vector<uint32_t> consult(const std::vector<Word>& question);

class Question {
    std::vector<Word> words_;
    std::vector<uint32_t> answer_;
    size_t taken_ = 0;

public:
    explicit Question(Word function) : words_{function} {}
    template <typename T> void put(T value) { words_.push_back(Word(value)); }
    void put(const ge::Shape& shape) { put(shape.dims.size()), words_.insert(words_.end(), shape.dims.begin(), shape.dims.end()); }
    void ask() { answer_ = consult(words_); }
    void take(uint32_t& value) { value = answer_[taken_++]; }
    template <typename Tiling> void take(Tiling& tiling)
    {
        const uint32_t count = answer_[taken_++];
        memcpy(&tiling, &answer_[taken_], 4 * count), taken_ += count;
    }
};
}  // namespace ascendsim

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC

// Replaced, after preprocessing, by the functions that the source names.
ASCENDSIM_HOST_CALLS
