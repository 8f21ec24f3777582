#include "methods/primal_switching.h"

namespace tsvm {

void switch_in_primal(const Problem& problem, const TsvmPoint& point, Solution& fit) {
    constexpr int kMaxRounds = 100;
    std::vector<double> positive(fit.guesses.size());
    for (int round = 0;; ++round) {
        for (size_t k = 0; k < positive.size(); ++k) positive[k] = fit.guesses[k] > 0;
        fit.converged = minimise_primal(problem.x, row_costs(problem, point.W, point.U, positive), Loss::kSquaredHinge,
                                        1e-4, fit.model);
        const std::vector<double> f = scores(problem.x, fit.model);
        fit.objective = reported_objective(problem, point, fit.model, f);
        const std::vector<int8_t> guesses = top_share(problem, f, point.R);
        int64_t pairs = 0;
        double gain = 0;  // nil where the ranking only reorders equal scores
        for (size_t k = 0; k < guesses.size(); ++k) {
            pairs += guesses[k] > fit.guesses[k];
            gain += (guesses[k] - fit.guesses[k]) * f[problem.unlabelled[k]];
        }
        if (gain <= 1e-12 || round == kMaxRounds || point.max_switches == 0) return;
        fit.switches += pairs;
        fit.guesses = guesses;
    }
}

}  // namespace tsvm
