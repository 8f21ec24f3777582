// WellSVM's inner problem (Li, Tsang, Kwok and Zhou 2013), with the squared hinge and a penalised bias:
//   min over shares μ  max over α ≥ 0  Σα − ½Σα²/c − ½Σ_t μ_t‖v_t‖²,   v_t = Σ α ŷ_t (x, 1).
// With one label vector it is a plain SVM.
#pragma once

#include <cstdint>
#include <vector>

#include "linalg/matrix.h"

namespace tsvm {

struct Mixture {
    std::vector<double> shares, alpha;
};

// `labels` holds the vectors ŷ_t one after another. Starts from `mixture`, and returns whether the
// relative duality gap came within `tolerance`.
bool fit_mixture(const Matrix& x, const std::vector<int8_t>& labels, const std::vector<double>& costs, double tolerance,
                 uint64_t most_sweeps, uint64_t seed, Mixture& mixture);

}  // namespace tsvm
