#include "commands/svmlin_options.h"

#include "io/errors.h"
#include "io/text_reader.h"

namespace tsvm {

const char* const kSvmlinUsage = R"(The tsvm-harness engine under SvmLin's flags and files.

  harness svmlin [options] EXAMPLES LABELS      train
  harness svmlin -f WEIGHTS EXAMPLES [LABELS]   predict

  -A   0 least squares, 1 supervised SVM (default), 2 multi-switch TSVM, 3 deterministic annealing
  -W   weight of the norm term (1; 0.001 suits unit-length rows)
  -U   weight of the unlabelled term (1)
  -R   positive share of the unlabelled rows (0.5)
  -S   most label pairs swapped at once (10000)
  -Cp, -Cn   cost of positive and of negative rows, for -A 0 and 1 (1)
  --json     print one JSON object in place of the result lines

EXAMPLES holds index:value pairs, and LABELS +1, -1 or 0 (unlabelled), one row a line.
EXAMPLES.weights and EXAMPLES.outputs are written to the working directory.
)";

namespace {

void set_option(SvmlinOptions& options, const std::string& flag, const std::string& text) {
    const std::optional<double> parsed = parse_number(text);
    const double value = parsed.value_or(NAN);
    const auto checked = [&](bool valid, const char* expected) {
        if (!valid) throw InputError(flag + " must be " + expected + ", not '" + text + "'");
        return value;
    };
    const bool whole = value == std::floor(value);
    const auto positive = [&] { return checked(value >= 1e-30 && value <= 1e30, "above 0 (1e-30 to 1e30)"); };
    if (flag == "-f")
        options.weights = text;
    else if (flag == "-A")
        options.algorithm = static_cast<Algorithm>(checked(whole && value >= 0 && value <= 3, "0, 1, 2 or 3"));
    else if (flag == "-W")
        options.point.W = positive();
    else if (flag == "-U")
        options.point.U = checked(value >= 0 && value <= 1e30, "from 0 to 1e30");
    else if (flag == "-R")
        options.point.R = checked(value > 0 && value < 1, "between 0 and 1, both excluded");
    else if (flag == "-S")
        options.point.max_switches = checked(whole && value >= 0, "a whole number, 0 or more");
    else if (flag == "-Cp")
        options.cost.positive = positive();
    else if (flag == "-Cn")
        options.cost.negative = positive();
    else
        throw InputError("unknown flag " + flag + "; see --help");
}

}  // namespace

SvmlinOptions parse_svmlin_options(const Arguments& arguments) {
    SvmlinOptions options;
    Arguments files;
    for (size_t k = 0; k < arguments.size(); ++k) {
        const std::string& word = arguments[k];
        if (word == "--json") {
            options.json = true;
        } else if (word.size() < 2 || word[0] != '-') {
            files.push_back(word);
        } else {
            if (++k == arguments.size()) throw InputError(word + " needs a value; see --help");
            set_option(options, word, arguments[k]);
        }
    }
    if (files.size() > 2 || files.size() < (options.weights.empty() ? 2u : 1u))
        throw InputError("expected EXAMPLES LABELS, or -f WEIGHTS EXAMPLES [LABELS]; see --help");
    options.examples = files[0];
    if (files.size() == 2) options.labels = files[1];
    return options;
}

}  // namespace tsvm
