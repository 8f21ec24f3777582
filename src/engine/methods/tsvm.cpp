#include "methods/tsvm.h"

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

bool fit_labelled(const Problem& problem, double W, Model& model) {
    // A copy of the labelled rows, with only their columns, is usually a small part of the matrix.
    OwnedMatrix x;
    x.columns = problem.x.columns;
    std::vector<RowCost> costs;
    for (uint32_t row : problem.labelled) {
        const int64_t begin = problem.x.start[row], end = problem.x.start[row + 1];
        x.column.insert(x.column.end(), problem.x.column + begin, problem.x.column + end);
        x.value.insert(x.value.end(), problem.x.value + begin, problem.x.value + end);
        x.start.push_back(static_cast<int64_t>(x.value.size()));
        const double cost = labelled_cost(problem, W);
        costs.push_back(problem.y[row] > 0 ? RowCost{cost, 0} : RowCost{0, cost});
    }
    const std::vector<int32_t> columns = x.compact();
    Model small;
    const bool converged = minimise_primal(x.view(), costs, Loss::kSquaredHinge, 1e-12, small);
    model = {std::vector<double>(problem.x.columns), small.bias};
    for (size_t j = 0; j < columns.size(); ++j) model.weights[columns[j]] = small.weights[j];
    return converged;
}

Solution supervised_fit(const Problem& problem, const TsvmPoint& point) {
    Solution fit;
    fit.converged = fit_labelled(problem, point.W, fit.model);
    const std::vector<double> f = scores(problem.x, fit.model);
    fit.objective = reported_objective(problem, point, fit.model, f);
    fit.guesses = top_share(problem, f, point.R);
    return fit;
}

}  // namespace tsvm
