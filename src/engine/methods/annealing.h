#pragma once

#include "methods/tsvm.h"

namespace tsvm {

// Deterministic annealing: each unlabelled row is positive with a weight p. As the temperature
// falls, alternate the refit and the p that are best for it, with mean R. One point a lane.
void fit_annealing(const Problem& problem, const std::vector<TsvmPoint>& points, const SolutionSink& sink);

}  // namespace tsvm
