#include "commands/commands.h"
#include "io/errors.h"
#include "methods/label_mixture.h"

namespace tsvm {

// VECTORS holds an int8 for each vector and row. START holds float64: tolerance, most sweeps,
// shares[vectors], alpha[rows], costs[rows]. OUT gets converged, shares and alpha, likewise.
int run_mixture(const Arguments& arguments) {
    if (arguments.size() != 5) throw InputError("usage: --mixture MATRIX VECTORS START OUT SEED");
    const MappedFile matrix_file(arguments[0]), vectors(arguments[1]);
    const Matrix x = view_matrix(matrix_file);
    const std::vector<double> start = MappedFile(arguments[2]).items<double>();
    if (x.rows == 0 || vectors.size() < x.rows || start.size() != 2 + vectors.size() / x.rows + 2 * x.rows)
        throw InputError("the label vectors do not match the matrix");
    const auto costs = start.end() - static_cast<std::ptrdiff_t>(x.rows);
    const auto alpha = costs - static_cast<std::ptrdiff_t>(x.rows);
    Mixture mixture{{start.begin() + 2, alpha}, {alpha, costs}};
    const bool converged = fit_mixture(x, vectors.items<int8_t>(), {costs, start.end()}, start[0],
                                       static_cast<uint64_t>(start[1]), std::stoull(arguments[4]), mixture);
    AtomicFile out(arguments[3]);
    out.write(std::vector<double>{converged ? 1.0 : 0.0});
    out.write(mixture.shares);
    out.write(mixture.alpha);
    out.commit();
    return 0;
}

}  // namespace tsvm
