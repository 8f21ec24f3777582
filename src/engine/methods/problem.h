#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "linalg/matrix.h"

namespace tsvm {

struct Problem {
    Problem(const Matrix& matrix, std::vector<int8_t> labels, uint64_t order_seed)
        : x(matrix), y(std::move(labels)), squared_norm(matrix.squared_row_norms()), seed(order_seed) {
        for (uint32_t row = 0; row < x.rows; ++row) (y[row] ? labelled : unlabelled).push_back(row);
    }

    Matrix x;
    std::vector<int8_t> y;  // +1, -1, or 0 for unlabelled
    std::vector<float> squared_norm;
    std::vector<uint32_t> labelled, unlabelled;
    uint64_t seed;
};

struct Model {
    std::vector<double> weights;
    double bias = 0;
};

struct Solution {
    Model model;
    double objective = 0;
    bool converged = true;
    int64_t switches = 0;
    std::vector<int8_t> guesses;  // one label for each unlabelled row
    std::vector<double> scores{};  // of all rows, where the method has them anyway
};

// Takes each fit as soon as it is ready, with the number of its point.
using SolutionSink = std::function<void(size_t, const Solution&)>;

inline std::vector<double> scores(const Matrix& x, const Model& model) {
    std::vector<double> f(x.rows);
    for (size_t row = 0; row < x.rows; ++row) f[row] = x.dot(row, model.weights) + model.bias;
    return f;
}

// Without a branch, which would go wrong for every other row.
inline double hinge(double margin) { return 0.5 * (1 - margin + std::fabs(1 - margin)); }
inline double square(double value) { return value * value; }

inline double squared_length(const std::vector<double>& values) {
    return std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0);
}

}  // namespace tsvm
