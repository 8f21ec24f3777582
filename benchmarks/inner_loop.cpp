// Non-zeros a second in the inner loop, and in a bare read of the same matrix. against_svmlin.py builds it.
#include <cstdio>
#include <ctime>

#include "methods/dual_svm.h"

namespace tsvm {
namespace {

template <class Pass>
void print_rate(const char* name, const Matrix& x, Pass pass) {
    std::vector<double> seconds;
    for (uint64_t round = 0; round < 31; ++round) {
        const std::clock_t started = std::clock();
        pass(round);
        seconds.push_back(static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC);
    }
    std::sort(seconds.begin(), seconds.end());
    std::printf("%s\t%.4g\n", name, static_cast<double>(x.start[x.rows]) / seconds[seconds.size() / 2]);
}

void print_rates(const char* matrix_path, const char* labels_path) {
    const MappedFile matrix_file(matrix_path), labels(labels_path);
    const Matrix x = view_matrix(matrix_file);
    const Problem problem(x, labels.items<int8_t>(), 0);
    [[maybe_unused]] volatile uint32_t kept;  // or the compiler would drop the read
    print_rate("bare read", x, [&](uint64_t) {
        uint32_t sum = 0;
        for (int64_t k = 0; k < x.start[x.rows]; ++k) {
            uint32_t value;
            std::memcpy(&value, x.value + k, sizeof value);
            sum += value ^ static_cast<uint32_t>(x.column[k]);
        }
        kept = sum;
    });

    DualSvm svm(problem);
    const std::vector<double> f = scores(x, supervised_fit(problem, {1e-3, 0, 0.5, 0}).model);
    for (size_t lane = 0; lane < kLanes; ++lane) {
        const TsvmPoint point{1e-3, 1, 0.4 + 0.01 * static_cast<double>(lane), 0};
        svm.set_guesses(lane, top_share(problem, f, point.R));
        svm.set_costs(lane, point);
    }
    print_rate("sweep", x, [&](uint64_t round) { svm.sweep(first_lanes(kLanes), 0, round); });
    print_rate("products alone", x, [&](uint64_t) { svm.refresh_scores(first_lanes(kLanes)); });
}

}  // namespace
}  // namespace tsvm

int main(int argc, char** argv) {
    if (argc == 3) tsvm::print_rates(argv[1], argv[2]);
    return argc != 3;
}
