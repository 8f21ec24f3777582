#pragma once

#include "methods/tsvm.h"

namespace tsvm {

// The multi-switch TSVM: raise the unlabelled weight from 1e-5 by factors of 1.5 up to U, and at
// each weight alternate refitting and swapping pairs of guessed labels. Points that differ only
// in U share one path; several paths share the vector lanes.
void fit_multiswitch(const Problem& problem, const std::vector<TsvmPoint>& points, const SolutionSink& sink);

// The same local search from given labels: `guesses` holds those of the unlabelled rows for each point.
void fit_restarts(const Problem& problem, const std::vector<TsvmPoint>& points, const std::vector<int8_t>& guesses,
                  const SolutionSink& sink);

}  // namespace tsvm
