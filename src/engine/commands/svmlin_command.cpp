#include <cstdio>

#include "commands/svmlin_options.h"
#include "io/errors.h"
#include "io/text_reader.h"
#include "linalg/lanes.h"
#include "methods/annealing.h"
#include "methods/multiswitch.h"

namespace tsvm {
namespace {

// Results go out as SvmLin's lines, or as one JSON object.
class Results {
public:
    explicit Results(bool json) : json_(json) {}

    void add(const char* key, const char* before, double value, const char* after = "") {
        char number[32];
        std::snprintf(number, sizeof number, value == std::floor(value) && value < 1e15 ? "%.0f" : "%g", value);
        text_ += json_ ? std::string(", \"") + key + "\": " + number : std::string(before) + number + after + "\n";
    }
    void add_accuracy(double share) { add("accuracy", "Accuracy = ", json_ ? share : 100 * share, " %"); }
    void note(const std::string& line) { text_ += json_ ? "" : line + "\n"; }
    void print() const {
        std::printf(json_ ? "{\"program\": \"tsvm-harness engine %s (%s)\"%s}\n" : "tsvm-harness engine %s (%s)\n%s",
                    TSVM_VERSION, kInstructionSet, text_.c_str());
    }

private:
    bool json_;
    std::string text_;
};

struct Input {
    OwnedMatrix matrix;
    std::vector<int8_t> labels;
};

Input read_input(const SvmlinOptions& options) {
    LineReader examples(options.examples, options.examples);
    Input input{read_rows(examples, RowFormat::kExamples, 1).matrix, {}};
    std::vector<int64_t>& start = input.matrix.start;
    if (input.matrix.rows() == 0) throw InputError(options.examples + ": the file has no rows");
    if (options.labels.empty()) return input;

    LineReader labels(options.labels, options.labels);
    const auto is_label = [](double value) { return value == 1 || value == -1 || value == 0; };
    for (double label : read_numbers(labels, is_label, "+1, -1 or 0"))
        input.labels.push_back(static_cast<int8_t>(label));
    const size_t count = input.labels.size();
    if (count < input.matrix.rows() && start[count] == start.back()) start.resize(count + 1);  // blank last lines
    if (input.matrix.rows() != count)
        throw InputError(options.examples + " has " + std::to_string(input.matrix.rows()) + " rows, but " +
                         options.labels + " has " + std::to_string(count) + " labels");
    return input;
}

Input labelled_part(const Input& input) {
    Input part;
    const OwnedMatrix& whole = input.matrix;
    for (size_t row = 0; row < input.labels.size(); ++row) {
        if (input.labels[row] == 0) continue;
        for (int64_t k = whole.start[row]; k < whole.start[row + 1]; ++k) {
            part.matrix.column.push_back(whole.column[k]);
            part.matrix.value.push_back(whole.value[k]);
            part.matrix.columns = std::max(part.matrix.columns, static_cast<size_t>(whole.column[k]) + 1);
        }
        part.matrix.start.push_back(static_cast<int64_t>(part.matrix.value.size()));
        part.labels.push_back(input.labels[row]);
    }
    return part;
}

void write_numbers(const SvmlinOptions& options, const std::string& kind, const std::string& ending,
                   const std::vector<double>& numbers, Results& results) {
    const std::string name = options.examples.substr(options.examples.find_last_of('/') + 1) + ending;
    AtomicFile file(name);
    char line[32];
    for (double number : numbers)
        file.write(line, static_cast<size_t>(std::snprintf(line, sizeof line, "%.9g\n", number)));
    file.commit();
    results.note("Writing " + kind + " to file: " + name);
}

Solution fit_labelled(const Problem& problem, const SvmlinOptions& options) {
    std::vector<RowCost> costs;
    for (int8_t label : problem.y)
        costs.push_back({label > 0 ? options.cost.positive / options.point.W : 0,
                         label < 0 ? options.cost.negative / options.point.W : 0});
    Solution fit;
    const Loss loss = options.algorithm == Algorithm::kLeastSquares ? Loss::kSquared : Loss::kSquaredHinge;
    fit.converged = minimise_primal(problem.x, costs, loss, 1e-14, fit.model);
    return fit;
}

Solution fit_transductive(const Problem& problem, const SvmlinOptions& options, Results& results) {
    Solution fit;
    const SolutionSink keep = [&](size_t, const Solution& result) { fit = result; };
    if (options.algorithm == Algorithm::kAnnealing) {
        fit_annealing(problem, {options.point}, keep);
        results.add("objective", "(min) Objective Value = ", fit.objective);
        return fit;
    }
    fit_multiswitch(problem, {options.point}, keep);
    results.add("switches", "Total Number of Switches = ", static_cast<double>(fit.switches));
    results.add("objective", "Objective Value = ", fit.objective);
    return fit;
}

void train(const SvmlinOptions& options, Results& results) {
    Input input = read_input(options);
    for (int label : {1, -1})
        if (std::find(input.labels.begin(), input.labels.end(), label) == input.labels.end())
            throw InputError(options.labels + ": no row is labelled " + (label > 0 ? "+1" : "-1") +
                             ", and training needs both classes");
    const bool supervised = options.algorithm <= Algorithm::kSupervised;
    if (supervised) input = labelled_part(input);
    std::vector<double> weights(input.matrix.columns + 1);
    const std::vector<int32_t> former = input.matrix.compact();
    const Problem problem(input.matrix.view(), input.labels, 0);
    results.add("examples", "      Examples: ", static_cast<double>(problem.x.rows));
    results.add("features", "      Features: ", static_cast<double>(weights.size()), " (including bias feature)");

    const Solution fit = supervised ? fit_labelled(problem, options) : fit_transductive(problem, options, results);
    if (!std::isfinite(squared_length(fit.model.weights) + fit.model.bias + fit.objective))
        throw std::runtime_error("the fit overflowed; scale the rows to unit length");
    if (!fit.converged) std::fprintf(stderr, "warning: the fit stopped at its iteration limit\n");
    for (size_t j = 0; j < former.size(); ++j) weights[former[j]] = fit.model.weights[j];
    weights.back() = fit.model.bias;
    write_numbers(options, "Weights", ".weights", weights, results);
    write_numbers(options, "Outputs", ".outputs", scores(problem.x, fit.model), results);
}

void predict(const SvmlinOptions& options, Results& results) {
    LineReader weights(options.weights, options.weights);
    Model model{read_numbers(weights), 0};
    if (model.weights.empty()) throw InputError(options.weights + ": the file has no weights");
    model.bias = model.weights.back();
    model.weights.pop_back();
    const Input input = read_input(options);
    const auto unseen = std::count_if(input.matrix.column.begin(), input.matrix.column.end(),
                                      [&](int32_t j) { return static_cast<size_t>(j) >= model.weights.size(); });
    if (unseen)
        results.add("ignored_values",
                    "Values ignored, their index being above the model's: ", static_cast<double>(unseen));
    model.weights.resize(std::max(model.weights.size(), input.matrix.columns));
    const std::vector<double> f = scores(input.matrix.view(), model);

    double scored = 0, correct = 0;
    for (size_t row = 0; row < input.labels.size(); ++row) {
        scored += input.labels[row] != 0;
        correct += input.labels[row] == (f[row] > 0 ? 1 : -1);
    }
    const double unlabelled = static_cast<double>(input.labels.size()) - scored;
    if (unlabelled > 0) results.add("unlabelled", "Unlabelled rows, left out of the accuracy: ", unlabelled);
    if (scored > 0) results.add_accuracy(correct / scored);
    write_numbers(options, "Outputs", ".outputs", f, results);
}

}  // namespace

int run_svmlin(const Arguments& arguments) {
    for (const std::string& word : arguments) {
        if (word != "--help" && word != "-h") continue;
        std::fputs(kSvmlinUsage, stdout);
        return 0;
    }
    const SvmlinOptions options = parse_svmlin_options(arguments);
    Results results(options.json);
    (options.weights.empty() ? train : predict)(options, results);
    results.print();
    return 0;
}

}  // namespace tsvm
