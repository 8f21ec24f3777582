#pragma once

#include <vector>

#include "methods/problem.h"

namespace tsvm {

// What a row costs for falling short of +1, and of -1.
struct RowCost {
    double positive, negative;
};

enum class Loss { kSquaredHinge, kSquared };

// Minimises ½[‖w‖² + b² + Σ c⁺H(f)² + c⁻H(−f)²], or the same with plain squares, in the primal,
// from `model` on: finite Newton steps by conjugate gradients (Keerthi and DeCoste 2005).
// Returns whether the objective is within the relative `tolerance` of its minimum.
bool minimise_primal(const Matrix& x, const std::vector<RowCost>& costs, Loss loss, double tolerance, Model& model);

}  // namespace tsvm
