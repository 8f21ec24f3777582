// The engine's commands. All but run_svmlin are private to the Python package.
#pragma once

#include <string>
#include <vector>

namespace tsvm {

using Arguments = std::vector<std::string>;

// SvmLin's flags, files and result lines.
int run_svmlin(const Arguments& arguments);

// METHOD MATRIX LABELS POINTS OUT SEED: fits many points on one mapped matrix.
int run_batch(const Arguments& arguments);

// MATRIX VECTORS START OUT SEED: one SVM over a mixture of label vectors.
int run_mixture(const Arguments& arguments);

// MATRIX WEIGHTS OUT: the products of a matrix with many weight vectors.
int run_products(const Arguments& arguments);

// examples|labelled|numbers FILE NAME FIRST_LINE: text to the binary files "matrix" and "numbers".
int run_parse(const Arguments& arguments);

// DESCRIPTOR PROGRAM ARGUMENT...: runs a program, and ends it and its children as soon as the
// pipe DESCRIPTOR closes, which happens however the harness dies.
int run_guard(const Arguments& arguments);

}  // namespace tsvm
