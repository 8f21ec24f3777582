#pragma once

#include "methods/problem.h"

namespace tsvm {

struct CccpPoint {
    double c, z, S, R;
};

// The linear TSVM of Collobert et al. (2006): minimise ½‖w‖² + cΣ_L H(yf) + zΣ_U min(1 − |S|, H(|f|))
// with the mean of f over U held at 2R − 1, by the concave-convex procedure. One point a lane.
// With z = 0 it is the plain SVM with a free bias.
void fit_cccp(const Problem& problem, const std::vector<CccpPoint>& points, const SolutionSink& sink);

}  // namespace tsvm
