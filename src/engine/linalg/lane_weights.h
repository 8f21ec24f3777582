// The data access under every coordinate-descent solver: one read of a row serves all lanes.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "linalg/huge_pages.h"
#include "linalg/lanes.h"
#include "linalg/matrix.h"
#include "linalg/row_order.h"

namespace tsvm {

class LaneWeights {
public:
    explicit LaneWeights(const Matrix& matrix) : x_(matrix), weights_(matrix.columns) {}

    Lanes dot(size_t row) const {
        const Lanes* w = weights_.data();
        const int32_t* column = x_.column + x_.start[row];
        const float* value = x_.value + x_.start[row];
        const int64_t count = x_.start[row + 1] - x_.start[row];
        Lanes a{}, b{}, c{}, d{};  // four chains hide the latency of the additions
        int64_t k = 0;
        for (; k + 4 <= count; k += 4) {
            a += w[column[k]] * value[k];
            b += w[column[k + 1]] * value[k + 1];
            c += w[column[k + 2]] * value[k + 2];
            d += w[column[k + 3]] * value[k + 3];
        }
        for (; k < count; ++k) a += w[column[k]] * value[k];
        return (a + b) + (c + d);
    }

    void add_row(size_t row, Lanes factor) {
        Lanes* w = weights_.data();
        const int32_t* column = x_.column;
        const float* value = x_.value;
        const int64_t end = x_.start[row + 1];
#pragma GCC unroll 4
        for (int64_t k = x_.start[row]; k < end; ++k) w[column[k]] += factor * value[k];
    }

    // Visits `rows` in order, adding step(row, state, w·x) times the row to the weights.
    template <class State, class Step>
    void sweep(const std::vector<uint32_t>& rows, BigVector<State>& states, Step step) {
        for (size_t k = 0; k < rows.size(); ++k) {
            if (k + 2 * kAhead < rows.size()) {
                const uint32_t later = rows[k + kAhead];
                __builtin_prefetch(x_.start + rows[k + 2 * kAhead]);
                prefetch(&states[later], 1);
                const int64_t begin = x_.start[later], count = x_.start[later + 1] - begin;
                prefetch(x_.column + begin, count);
                prefetch(x_.value + begin, count);
                prefetch_rare_weights(rows[k + 1]);
            }
            const uint32_t row = rows[k];
            const Lanes factor = step(row, states[row], dot(row));
            if (any(factor != 0)) add_row(row, factor);
        }
    }

    // Takes `count` weight vectors that lie one after another.
    void assign(const float* vectors, size_t count) {
        const size_t size = weights_.size();
        for_each_lane_and_item(first_lanes(count), size,
                               [&](size_t lane, size_t j) { weights_[j][lane] = vectors[lane * size + j]; });
    }

    const Lanes& operator[](size_t column) const { return weights_[column]; }

    void scale(Lanes factor) {
        for (Lanes& w : weights_) w *= factor;
    }

    Lanes squared_length() const {
        return std::transform_reduce(weights_.begin(), weights_.end(), weights_.begin(), Lanes{});
    }

    std::vector<double> lane(size_t lane) const {
        std::vector<double> weights(weights_.size());
        for (size_t j = 0; j < weights.size(); ++j) weights[j] = weights_[j][lane];
        return weights;
    }

private:
    static constexpr size_t kAhead = 5;  // rows

    // Columns run from frequent to rare, so a row's last weights are the ones that miss the cache.
    void prefetch_rare_weights(size_t row) const {
        const int64_t end = x_.start[row + 1];
        for (int64_t k = end - (end - x_.start[row]) / 8; k < end; ++k) __builtin_prefetch(&weights_[x_.column[k]]);
    }

    template <class T>
    static void prefetch(const T* items, int64_t count) {
        const char* bytes = reinterpret_cast<const char*>(items);
        const size_t size = std::min<size_t>(count * sizeof(T), 1024);
        for (size_t offset = 0; offset < size; offset += 64) __builtin_prefetch(bytes + offset);
    }

    Matrix x_;
    BigVector<Lanes> weights_;
};

}  // namespace tsvm
