#include "tsvm.h"

#include <numeric>

namespace tsvm {

double reported_objective(const Problem& problem, const TsvmPoint& point, const Model& model,
                          const std::vector<double>& f) {
    double known = 0, guessed = 0;
    for (uint32_t row : problem.labelled) known += square(hinge(problem.y[row] * f[row]));
    for (uint32_t row : problem.unlabelled) guessed += square(hinge(std::fabs(f[row])));
    return 0.5 * (point.W * (squared_length(model.weights) + square(model.bias)) + labelled_cost(problem, 1) * known +
                  unlabelled_cost(problem, 1, point.U) * guessed);
}

std::vector<int8_t> top_share(const Problem& problem, const std::vector<double>& f, double R) {
    const std::vector<uint32_t>& rows = problem.unlabelled;
    const auto positives = static_cast<size_t>(std::llround(R * static_cast<double>(rows.size())));
    std::vector<std::pair<double, uint32_t>> ranked(rows.size());
    for (uint32_t k = 0; k < rows.size(); ++k) ranked[k] = {std::isnan(f[rows[k]]) ? 0 : -f[rows[k]], k};
    std::nth_element(ranked.begin(), ranked.begin() + static_cast<std::ptrdiff_t>(positives), ranked.end());
    std::vector<int8_t> guesses(rows.size(), -1);
    for (size_t k = 0; k < positives; ++k) guesses[ranked[k].second] = 1;
    return guesses;
}

std::vector<RowCost> row_costs(const Problem& problem, double W, double U, const std::vector<double>& positive) {
    const double known = labelled_cost(problem, W), guessed = unlabelled_cost(problem, W, U);
    std::vector<RowCost> costs(problem.x.rows);
    for (uint32_t row : problem.labelled) (problem.y[row] > 0 ? costs[row].positive : costs[row].negative) = known;
    for (size_t k = 0; k < positive.size(); ++k)
        costs[problem.unlabelled[k]] = {guessed * positive[k], guessed * (1 - positive[k])};
    return costs;
}

Fit supervised_fit(const Problem& problem, const TsvmPoint& point) {
    Fit fit;
    fit.converged =
        minimise_primal(problem.x, row_costs(problem, point.W, 0, {}), Loss::kSquaredHinge, 1e-12, fit.model);
    const std::vector<double> f = scores(problem.x, fit.model);
    fit.objective = reported_objective(problem, point, fit.model, f);
    fit.guesses = top_share(problem, f, point.R);
    return fit;
}

}  // namespace tsvm
