#pragma once

#include "commands/commands.h"
#include "methods/tsvm.h"

namespace tsvm {

enum class Algorithm { kLeastSquares, kSupervised, kMultiswitch, kAnnealing };

struct SvmlinOptions {
    Algorithm algorithm = Algorithm::kSupervised;
    TsvmPoint point{1, 1, 0.5, 10000};
    RowCost cost{1, 1};
    bool json = false;
    std::string weights, examples, labels;  // `weights` selects prediction
};

extern const char* const kSvmlinUsage;

SvmlinOptions parse_svmlin_options(const Arguments& arguments);

}  // namespace tsvm
