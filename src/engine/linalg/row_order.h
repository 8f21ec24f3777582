#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace tsvm {

// SplitMix64: the standard library's shuffles differ between platforms.
inline uint64_t mix(uint64_t state) {
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9ULL;
    state = (state ^ (state >> 27)) * 0x94D049BB133111EBULL;
    return state ^ (state >> 31);
}

// A random order of runs of neighbouring rows, which memory delivers faster than single rows.
// It follows from the sweep's place in the method alone, never from earlier sweeps, whose number
// depends on the other lanes.
inline std::vector<uint32_t> sweep_order(size_t rows, uint64_t seed, uint64_t stage, uint64_t round) {
    constexpr size_t kLongestRun = 8;
    const size_t run = std::clamp<size_t>(rows / 512, 1, kLongestRun);
    uint64_t state = mix(mix(mix(seed + 1) + stage) + round);
    std::vector<uint32_t> runs((rows + run - 1) / run), order;
    std::iota(runs.begin(), runs.end(), 0);
    for (size_t k = runs.size(); k > 1; --k) {
        state += 0x9E3779B97F4A7C15ULL;
        std::swap(runs[k - 1], runs[((mix(state) >> 32) * k) >> 32]);
    }
    order.reserve(rows);
    for (size_t number : runs)
        for (size_t row = number * run; row < std::min(rows, (number + 1) * run); ++row)
            order.push_back(static_cast<uint32_t>(row));
    return order;
}

}  // namespace tsvm
