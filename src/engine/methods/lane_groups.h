#pragma once

#include <vector>

#include "linalg/lanes.h"
#include "methods/problem.h"

namespace tsvm {

// For methods with one point a lane: fits the points named by `numbers`, a register at a time.
template <class Point, class FitGroup>
void fit_in_groups(const std::vector<Point>& points, const std::vector<size_t>& numbers, const SolutionSink& sink,
                   FitGroup fit_group) {
    for (size_t first = 0; first < numbers.size(); first += kLanes) {
        std::vector<Point> group;
        for (size_t k = first; k < numbers.size() && k < first + kLanes; ++k) group.push_back(points[numbers[k]]);
        const std::vector<Solution> fits = fit_group(std::move(group));
        for (size_t lane = 0; lane < fits.size(); ++lane) sink(numbers[first + lane], fits[lane]);
    }
}

}  // namespace tsvm
