#include "methods/annealing.h"

#include <optional>

#include "methods/dual_svm.h"
#include "methods/lane_groups.h"

namespace tsvm {
namespace {

// Temperatures are in units of U.
constexpr float kFirstTemperature = 10, kCooling = 1.5f;
constexpr int kTemperatures = 30, kRoundsPerTemperature = 100, kRootSteps = 50;
constexpr float kSettledDivergence = 1e-6f;  // mean Kullback-Leibler divergence between successive p
constexpr float kNewIterate = 1e-3f;         // below this divergence an iterate is too like the next to be scored
// The scores may lag behind p by this much; a temperature ends on a tighter fit.
constexpr float kLooseGap = 0.05f, kLooseMargin = 0.01f, kTightGap = 1e-3f, kTightMargin = 1e-4f;
constexpr float kRefitPatience = 200;

class AnnealingGroup {
public:
    AnnealingGroup(const Problem& problem, std::vector<TsvmPoint> points)
        : problem_(problem),
          points_(std::move(points)),
          count_(static_cast<float>(problem.unlabelled.size())),
          svm_(problem),
          best_(points_.size()),
          primal_(points_.size()),
          gain_(problem.unlabelled.size()) {
        for (size_t lane = 0; lane < points_.size(); ++lane) {
            svm_.set_costs(lane, points_[lane]);
            share_[lane] = static_cast<float>(points_[lane].R);
        }
        for (uint32_t row : problem.unlabelled) svm_.rows[row].positive = share_;
    }

    std::vector<Solution> run() {
        Mask cooling = first_lanes(points_.size());
        float temperature = kFirstTemperature;
        for (stage_ = 0; stage_ < kTemperatures && any(cooling); ++stage_, temperature /= kCooling) {
            Mask active = cooling;
            for (round_ = 0; round_ < kRoundsPerTemperature && any(active); ++round_) {
                refit(active, kLooseGap, kLooseMargin);
                const Lanes divergence = reweigh(active, temperature);
                keep_if_best(active & (divergence > kNewIterate));
                active &= divergence > kSettledDivergence;
            }
            round_ = kRoundsPerTemperature;
            refit(cooling, kTightGap, kTightMargin);
            keep_if_best(cooling);
            cooling &= undecided_ > 0.3f;  // one row stays fractional unless R·u is whole
        }
        return std::move(best_);
    }

private:
    Mask in_primal() const {
        Mask lanes{};
        for (size_t lane = 0; lane < primal_.size(); ++lane) lanes[lane] = -primal_[lane].has_value();
        return lanes;
    }

    void refit(Mask lanes, float gap, float margin) {
        Mask active = lanes & ~in_primal();
        for (uint64_t sweep = 0; any(active) && sweep < kRefitPatience; ++sweep) {
            const DualSvm::Residual residual =
                svm_.sweep(active, stage_, round_ << 16 | sweep, sweep >= 2 ? active : Mask{});
            active &= ~((residual.gap <= gap) | (residual.margin <= margin));
        }
        bias_ = svm_.bias();
        for_each_lane(active, [&](size_t lane) { primal_[lane] = Model{}; });  // coordinate descent stalled
        for_each_lane(lanes & in_primal(), [&](size_t lane) { refit_in_primal(lane); });
    }

    void refit_in_primal(size_t lane) {
        std::vector<double> positive;
        for (uint32_t row : problem_.unlabelled) positive.push_back(svm_.rows[row].positive[lane]);
        const std::vector<RowCost> costs = row_costs(problem_, points_[lane].W, points_[lane].U, positive);
        minimise_primal(problem_.x, costs, Loss::kSquaredHinge, 1e-4, *primal_[lane]);
        const std::vector<double> f = scores(problem_.x, *primal_[lane]);
        for (size_t row = 0; row < f.size(); ++row) svm_.rows[row].score[lane] = static_cast<float>(f[row]);
        bias_[lane] = 0;
    }

    // Sets p = σ((ν − g)/T) with mean R, and returns how far p moved.
    Lanes reweigh(Mask active, float temperature) {
        Lanes low = all(INFINITY), high = all(-INFINITY);
        for (size_t k = 0; k < gain_.size(); ++k) {
            const Lanes f = svm_.rows[problem_.unlabelled[k]].score + bias_;
            const Lanes up = max(1 - f, Lanes{}), down = max(1 + f, Lanes{});
            gain_[k] = down * down - up * up;
            low = min(low, -gain_[k]);
            high = max(high, -gain_[k]);
        }
        find_level(active, temperature, low - 20 * temperature, high + 20 * temperature);
        Lanes divergence{}, undecided{};
        for (size_t k = 0; k < gain_.size(); ++k) {
            Lanes& p = svm_.rows[problem_.unlabelled[k]].positive;
            const Lanes next = active ? logistic((level_ + gain_[k]) / temperature) : p, middle = 0.5f * (p + next);
            divergence += (next - p) * (next - p) / (2 * middle * (1 - middle) + 1e-6f);
            undecided += next * (1 - next);
            p = next;
        }
        undecided_ = undecided;
        return divergence / count_;
    }

    // ν by Newton's method inside a bracket, from its last value.
    void find_level(Mask active, float temperature, Lanes low, Lanes high) {
        level_ = active ? clamp(level_, low, high) : level_;
        for (int step = 0; step < kRootSteps && any(active); ++step) {
            Lanes excess{}, slope{};
            for (const Lanes& gain : gain_) {
                const Lanes p = logistic((level_ + gain) / temperature);
                excess += p - share_;
                slope += p * (1 - p);
            }
            active &= abs(excess) > 1e-5f * count_;
            low = excess < 0 ? level_ : low;
            high = excess > 0 ? level_ : high;
            const Lanes newton = level_ - temperature * excess / slope;
            const Mask bracketed = (newton > low) & (newton < high);
            level_ = active ? (bracketed ? newton : 0.5f * (low + high)) : level_;
        }
    }

    void keep_if_best(Mask lanes) {
        svm_.refresh_scores(lanes & ~in_primal());
        for_each_lane(lanes, [&](size_t lane) {
            Model model = primal_[lane] ? *primal_[lane] : svm_.model(lane);
            std::vector<double> f(problem_.x.rows);
            for (size_t row = 0; row < f.size(); ++row) f[row] = double{svm_.rows[row].score[lane]} + bias_[lane];
            const double objective = reported_objective(problem_, points_[lane], model, f);
            if (best_[lane].guesses.empty() || objective < best_[lane].objective)
                best_[lane] = {std::move(model), objective, true, 0, top_share(problem_, f, points_[lane].R)};
        });
    }

    const Problem& problem_;
    const std::vector<TsvmPoint> points_;
    const float count_;
    DualSvm svm_;
    std::vector<Solution> best_;
    std::vector<std::optional<Model>> primal_;
    std::vector<Lanes> gain_;  // −g/U: what a row saves by being positive
    Lanes share_ = all(0.5f), bias_{}, level_{}, undecided_{};
    uint64_t stage_ = 0, round_ = 0;
};

}  // namespace

void fit_annealing(const Problem& problem, const std::vector<TsvmPoint>& points, const SolutionSink& sink) {
    std::vector<size_t> annealed;
    for (size_t number = 0; number < points.size(); ++number) {
        if (points[number].U == 0 || problem.unlabelled.empty())
            sink(number, supervised_fit(problem, points[number]));
        else
            annealed.push_back(number);
    }
    fit_in_groups(points, annealed, sink,
                  [&](std::vector<TsvmPoint> group) { return AnnealingGroup(problem, std::move(group)).run(); });
}

}  // namespace tsvm
