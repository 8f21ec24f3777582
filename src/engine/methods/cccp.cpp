#include "methods/cccp.h"

#include <cmath>
#include <numeric>

#include "linalg/lane_weights.h"
#include "methods/lane_groups.h"

namespace tsvm {
namespace {

constexpr uint64_t kLinearisations = 20, kSweepsPerSolve = 1000;
constexpr float kSolvedGap = 2e-3f;  // the duality gap, relative to the objective

// Each convex step is solved by dual coordinate descent. Centring the rows on the mean m of U and
// fixing the bias meets the balancing constraint. The centring is implicit, so rows stay sparse:
// w = v − (Σβ)m with v = Σβx.
class CccpGroup {
public:
    CccpGroup(const Problem& problem, std::vector<CccpPoint> points)
        : problem_(problem),
          points_(std::move(points)),
          v_(problem.x),
          rows_(problem.x.rows),
          mean_(problem.x.columns) {
        for (uint32_t row : problem.unlabelled)
            problem.x.add_row(row, 1.0 / static_cast<double>(problem.unlabelled.size()), mean_);
        for (size_t row = 0; row < rows_.size(); ++row)
            along_mean_.push_back(static_cast<float>(problem.x.dot(row, mean_)));
        mean_length_ = static_cast<float>(squared_length(mean_));
        for (size_t lane = 0; lane < points_.size(); ++lane) {
            const CccpPoint& point = points_[lane];
            const bool balanced = point.z > 0 && !problem.unlabelled.empty();
            c_[lane] = static_cast<float>(point.c);
            z_[lane] = static_cast<float>(point.z);
            ramp_[lane] = static_cast<float>(std::fabs(point.S));
            centring_[lane] = balanced;
            bias_[lane] = balanced ? static_cast<float>(2 * point.R - 1) : 0;
        }
    }

    std::vector<Solution> run() {
        Mask moving = first_lanes(points_.size());
        Mask unsolved = solve(moving, Lanes{}, 0);
        for (uint64_t round = 1; any(moving &= linearise(moving)) && round <= kLinearisations; ++round)
            unsolved = moving ? solve(moving, z_, round) : unsolved;
        std::vector<Solution> fits;
        for (size_t lane = 0; lane < points_.size(); ++lane)
            fits.push_back(result(lane, !(moving[lane] || unsolved[lane])));
        return fits;
    }

private:
    struct Row {
        Lanes beta;
        Lanes side;  // +1 or −1 where an unlabelled row is outside the flat top of the ramp, else 0
    };

    // Without centring the bias is free, and an augmented Lagrangian drives Σβ to zero.
    Lanes score(size_t row, Lanes dot) const {
        return dot + bias_ + (1 - centring_) * beta_sum_ -
               centring_ * (v_along_mean_ + beta_sum_ * (along_mean_[row] - mean_length_));
    }

    // Returns the lanes that ran out of sweeps.
    Mask solve(Mask active, Lanes z, uint64_t round) {
        for (uint64_t sweep = 0; any(active) && sweep < kSweepsPerSolve; ++sweep) {
            Lanes gap{}, loss{}, length{};
            const auto step = [&](uint32_t row, Row& state, Lanes dot) {
                const Lanes f = score(row, dot);
                const Lanes own =
                    max(problem_.squared_norm[row] + centring_ * (mean_length_ - 2 * along_mean_[row] - 1) + 1,
                        all(1e-12f));
                const Lanes others = f - own * state.beta;
                const float y = problem_.y[row];
                Lanes beta;
                if (y != 0) {
                    beta = y * clamp((1 - y * others) / own, Lanes{}, c_);
                    loss += c_ * max(1 - y * f, Lanes{});
                    gap += c_ * max(1 - y * f, Lanes{}) - state.beta * (y - f);
                } else {
                    // The linearised loss is z·max(|f| − 1, 0) − z·side·f.
                    const Lanes pull = z * state.side, pulled = others + own * pull,
                                held = clamp(state.beta - pull, -z, z);
                    beta = pull + clamp((clamp(pulled, all(-1), all(1)) - pulled) / own, -z, z);
                    loss += z * clamp(1 - abs(f), Lanes{}, 1 - ramp_);
                    gap += z * max(abs(f) - 1, Lanes{}) + abs(held) + held * f + abs(state.beta - pull - held);
                }
                length += state.beta * (f - bias_);
                const Lanes change = active ? beta - state.beta : Lanes{};
                state.beta += change;
                beta_sum_ += change;
                v_along_mean_ += change * along_mean_[row];
                return change;
            };
            if (round == 0) {
                std::vector<uint32_t> order = sweep_order(problem_.labelled.size(), problem_.seed, round, sweep);
                for (uint32_t& row : order) row = problem_.labelled[row];
                v_.sweep(order, rows_, step);
            } else {
                v_.sweep(sweep_order(rows_.size(), problem_.seed, round, sweep), rows_, step);
            }
            const Lanes imbalance = active ? (1 - centring_) * beta_sum_ : Lanes{};
            bias_ += imbalance;
            // Few rows make the first solve cheap, and all later ones build on it.
            const float tolerance = round == 0 ? 1e-5f : kSolvedGap;
            if (sweep > 0) active &= gap + abs(imbalance) > tolerance * (0.5f * abs(length) + loss);
        }
        return active;
    }

    // Returns the lanes in which a row changed its side.
    Mask linearise(Mask active) {
        Mask changed{};
        active &= centring_ > 0;
        for (uint32_t row : problem_.unlabelled) {
            const Lanes f = score(row, v_.dot(row));
            const Lanes side = active ? (f > ramp_ ? all(1) : f < -ramp_ ? all(-1) : Lanes{}) : rows_[row].side;
            changed |= side != rows_[row].side;
            rows_[row].side = side;
        }
        return changed;
    }

    Solution result(size_t lane, bool converged) const {
        const CccpPoint& point = points_[lane];
        Solution fit{{v_.lane(lane), bias_[lane]}, 0, converged, 0, {}};
        std::vector<double>& w = fit.model.weights;
        if (centring_[lane] > 0) {
            for (size_t j = 0; j < w.size(); ++j) w[j] -= beta_sum_[lane] * mean_[j];
            fit.model.bias -= std::inner_product(w.begin(), w.end(), mean_.begin(), 0.0);
        }
        const std::vector<double> f = scores(problem_.x, fit.model);
        fit.objective = 0.5 * squared_length(w);
        for (uint32_t row : problem_.labelled) fit.objective += point.c * hinge(problem_.y[row] * f[row]);
        for (uint32_t row : problem_.unlabelled) {
            fit.objective += point.z * std::min(1 - std::fabs(point.S), hinge(std::fabs(f[row])));
            fit.guesses.push_back(f[row] > 0 ? 1 : -1);
        }
        return fit;
    }

    const Problem& problem_;
    const std::vector<CccpPoint> points_;
    LaneWeights v_;
    BigVector<Row> rows_;
    std::vector<double> mean_;
    std::vector<float> along_mean_;  // x·m
    float mean_length_ = 0;          // m·m
    Lanes c_{}, z_{}, ramp_{}, centring_{}, bias_{}, beta_sum_{}, v_along_mean_{};
};

}  // namespace

void fit_cccp(const Problem& problem, const std::vector<CccpPoint>& points, const SolutionSink& sink) {
    std::vector<size_t> numbers(points.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    fit_in_groups(points, numbers, sink,
                  [&](std::vector<CccpPoint> group) { return CccpGroup(problem, std::move(group)).run(); });
}

}  // namespace tsvm
