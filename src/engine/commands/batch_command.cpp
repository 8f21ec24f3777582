#include "commands/commands.h"
#include "io/errors.h"
#include "methods/annealing.h"
#include "methods/cccp.h"
#include "methods/multiswitch.h"

namespace tsvm {
namespace {

// A record: int64 point, converged; float64 objective, bias; float32 w[columns], w·x[rows]; int8 guesses[u].
void write_fit(AtomicFile& out, const Matrix& x, size_t number, const Solution& fit) {
    out.write(std::vector<int64_t>{static_cast<int64_t>(number), fit.converged});
    out.write(std::vector<double>{fit.objective, fit.model.bias});
    out.write(std::vector<float>(fit.model.weights.begin(), fit.model.weights.end()));
    const std::vector<double> f = fit.scores.empty() ? scores(x, fit.model) : fit.scores;
    std::vector<float> products(f.size());
    for (size_t row = 0; row < f.size(); ++row) products[row] = static_cast<float>(f[row] - fit.model.bias);
    out.write(products);
    out.write(fit.guesses);
}

}  // namespace

// LABELS holds an int8 a row, and POINTS the float64 fields of the method's point type.
// The method "restarts" also reads the file "guesses".
int run_batch(const Arguments& arguments) {
    if (arguments.size() != 6) throw InputError("usage: --batch METHOD MATRIX LABELS POINTS OUT SEED");
    const std::string& method = arguments[0];
    const MappedFile matrix_file(arguments[1]), labels(arguments[2]), points(arguments[3]);
    const Matrix matrix = view_matrix(matrix_file);
    if (labels.size() != matrix.rows) throw InputError("the labels do not match the matrix");
    const Problem problem(matrix, labels.items<int8_t>(), std::stoull(arguments[5]));

    AtomicFile out(arguments[4]);
    const SolutionSink sink = [&](size_t number, const Solution& fit) { write_fit(out, matrix, number, fit); };
    if (method == "multiswitch")
        fit_multiswitch(problem, points.items<TsvmPoint>(), sink);
    else if (method == "restarts")
        fit_restarts(problem, points.items<TsvmPoint>(), MappedFile("guesses").items<int8_t>(), sink);
    else if (method == "annealing")
        fit_annealing(problem, points.items<TsvmPoint>(), sink);
    else if (method == "cccp")
        fit_cccp(problem, points.items<CccpPoint>(), sink);
    else
        throw InputError("unknown method " + method);
    out.commit();
    return 0;
}

}  // namespace tsvm
