#pragma once

#include "tsvm.h"

namespace tsvm {

// The multi-switch TSVM: raise the unlabelled weight from 1e-5 by factors of 1.5 up to U, and at
// each weight alternate refitting and swapping pairs of guessed labels. Points that differ only
// in U share one path; several paths share the vector lanes.
void fit_multiswitch(const Problem& problem, const std::vector<TsvmPoint>& points, const FitSink& sink);

}  // namespace tsvm
