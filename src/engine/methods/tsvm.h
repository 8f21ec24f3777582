// The transductive SVM of Sindhwani and Keerthi (2006): minimise
//   ½[W(‖w‖² + b²) + (1/l) Σ_L H(yf)² + (U/u) Σ_U H(ŷf)²]
// over w, b and guessed labels ŷ, of which a share R is positive.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "methods/newton.h"
#include "methods/problem.h"

namespace tsvm {

struct TsvmPoint {
    double W, U, R;
    double max_switches;  // pairs swapped at once
};

// Row costs once the objective is divided by W.
inline double labelled_cost(const Problem& problem, double W) {
    return 1 / (W * static_cast<double>(problem.labelled.size()));
}
inline double unlabelled_cost(const Problem& problem, double W, double U) {
    return U / (W * static_cast<double>(std::max<size_t>(problem.unlabelled.size(), 1)));
}

// The objective as SvmLin reports it, with H(|f|) for the unlabelled rows.
double reported_objective(const Problem& problem, const TsvmPoint& point, const Model& model,
                          const std::vector<double>& f);

// +1 for the share R of unlabelled rows with the highest scores, -1 for the rest.
std::vector<int8_t> top_share(const Problem& problem, const std::vector<double>& f, double R);

// Costs for minimise_primal(), when unlabelled row k is positive with weight positive[k].
std::vector<RowCost> row_costs(const Problem& problem, double W, double U, const std::vector<double>& positive);

// The model at U = 0. Returns whether it converged.
bool fit_labelled(const Problem& problem, double W, Model& model);

// The fit at U = 0, with its objective and guesses.
Solution supervised_fit(const Problem& problem, const TsvmPoint& point);

}  // namespace tsvm
