#pragma once

#include "methods/tsvm.h"

namespace tsvm {

// One weight of the multi-switch method with Newton refits: slow on text, but indifferent to the
// conditioning that stalls coordinate descent on dense or unscaled data. Continues from `fit`.
void switch_in_primal(const Problem& problem, const TsvmPoint& point, Solution& fit);

}  // namespace tsvm
