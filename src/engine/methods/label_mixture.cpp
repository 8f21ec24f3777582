#include "methods/label_mixture.h"

#include <cmath>

#include "linalg/lane_weights.h"
#include "methods/problem.h"

namespace tsvm {
namespace {

constexpr double kLeastShare = 1e-9;  // from zero, a share could never grow again

// One label vector in each lane.
struct Blocks {
    LaneWeights weights;
    std::vector<Lanes> signs;
    Lanes bias{}, shares{};

    Blocks(const Matrix& x, const std::vector<int8_t>& labels, size_t first) : weights(x), signs(x.rows) {
        for (size_t lane = 0; lane < kLanes && (first + lane) * x.rows < labels.size(); ++lane)
            for (size_t row = 0; row < x.rows; ++row) signs[row][lane] = labels[(first + lane) * x.rows + row];
    }

    double margin(size_t row) const {
        const Lanes parts = shares * signs[row] * (weights.dot(row) + bias);
        double sum = 0;
        for (size_t lane = 0; lane < kLanes; ++lane) sum += parts[lane];
        return sum;
    }

    void add(size_t row, double change) {
        const Lanes factor = signs[row] * static_cast<float>(change);
        weights.add_row(row, factor);
        bias += factor;
    }
};

// The best shares for fixed blocks μ_t·v_t follow their lengths. Returns the gap that the old shares left.
double update_shares(const std::vector<Blocks>& registers, std::vector<double>& shares) {
    std::vector<double> squares;
    for (const Blocks& blocks : registers) {
        const Lanes lengths = blocks.weights.squared_length() + blocks.bias * blocks.bias;
        for (size_t lane = 0; lane < kLanes; ++lane) squares.push_back(lengths[lane]);
    }
    double mean = 0, total = 0;
    for (size_t t = 0; t < shares.size(); ++t) {
        mean += shares[t] * squares[t];
        total += shares[t] = std::max(shares[t], kLeastShare) * std::sqrt(squares[t] + 1e-300);
    }
    for (double& share : shares) share /= total;
    return (*std::max_element(squares.begin(), squares.end()) - mean) / 2;
}

}  // namespace

bool fit_mixture(const Matrix& x, const std::vector<int8_t>& labels, const std::vector<double>& costs, double tolerance,
                 uint64_t most_sweeps, uint64_t seed, Mixture& mixture) {
    auto& [shares, alpha] = mixture;
    const std::vector<float> squared_norms = x.squared_row_norms();
    std::vector<Blocks> registers;
    for (size_t first = 0; first < shares.size(); first += kLanes) {
        registers.emplace_back(x, labels, first);
        for (size_t row = 0; row < x.rows; ++row) registers.back().add(row, alpha[row]);
    }
    for (uint64_t round = 0; round < most_sweeps; ++round) {
        for (size_t t = 0; t < shares.size(); ++t)
            registers[t / kLanes].shares[t % kLanes] = static_cast<float>(shares[t]);
        double gap = 0, alpha_sum = 0;
        for (uint32_t row : sweep_order(x.rows, seed, shares.size(), round)) {
            double margin = 0;
            for (const Blocks& blocks : registers) margin += blocks.margin(row);
            const double softness = 1 / costs[row], curvature = squared_norms[row] + 1 + softness;
            const double change = std::max(-alpha[row], (1 - margin - softness * alpha[row]) / curvature);
            if (change != 0)
                for (Blocks& blocks : registers) blocks.add(row, change);
            alpha_sum += alpha[row] += change;
            gap += costs[row] * square(change * curvature) / 2;
        }
        // At the optimum the objective is ½Σα.
        if (gap + update_shares(registers, shares) <= tolerance * alpha_sum / 2) return true;
    }
    return false;
}

}  // namespace tsvm
