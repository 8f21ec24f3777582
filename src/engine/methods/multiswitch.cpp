#include "methods/multiswitch.h"

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <tuple>

#include "io/errors.h"
#include "methods/certificate.h"
#include "methods/dual_svm.h"
#include "methods/label_swaps.h"
#include "methods/primal_switching.h"

namespace tsvm {
namespace {

// At stage s the unlabelled weight is W·10^(s/6), so it grows by about 1.5. A fit's difficulty follows U/W, so
// lanes with different W meet their hard stages together, and the usual grid's targets are themselves stages.
constexpr double kFirstWeight = 1e-5;
constexpr int kStagesADecade = 6;
constexpr float kRounding = 1e-5;  // weights that differ by less are the same
// An unlabelled row's cost when a restart begins. Under far less the path forgets its first labels; under far
// more every row holds on to its own.
constexpr double kRestartCost = 0.025;
constexpr float kQuietStage = 0.001, kBusyStage = 0.02;  // the share of the unlabelled rows that one stage swaps

// On the path the fit need only be good enough to rank rows.
constexpr float kPathGap = 0.1, kPathMargin = 0.1;
constexpr float kSettledSwaps = 0.002;  // pairs after a sweep, as a share of the unlabelled rows
constexpr float kSwapRounds = 8, kPathPatience = 60;
constexpr float kNegligibleStep = 0.03;  // as a share of the row's dual variable
// Under a low cost a swap hardly moves the other rows' fit, so further rounds need no sweep. On many rows
// they replace the path's sweeps; on few, sweeps are cheap and every label matters.
constexpr float kLowCost = 0.3, kRowsForOneRound = 10000;
constexpr int kRoundsWithoutSweep = 2;
// At a requested U the duality gap decides. Its cheap estimates say when to compute it.
constexpr float kFinalGap = 0.01, kLikelyMargin = 0.003;
constexpr float kFinalPatience = 400;
constexpr uint64_t kShrunkRounds = 6;  // one in so many visits all rows

int stage_beyond(double weight, double W) {
    return static_cast<int>(std::floor(kStagesADecade * std::log10(weight / W) + kRounding)) + 1;
}

// The fewer labels move in a stage, the more stages the path takes at once. Each stride divides a decade.
int stride_for(float movement) { return movement > kBusyStage ? 1 : movement > kQuietStage ? 2 : kStagesADecade; }

// The points that differ only in U.
struct Path {
    TsvmPoint point;
    std::deque<std::pair<double, size_t>> targets;  // by rising U, each with its point's number
    int stride = kStagesADecade;
    std::vector<int8_t> first_guesses;  // of a restart; otherwise the supervised fit makes them
    std::optional<Solution> primal;     // takes over where coordinate descent stalls

    TsvmPoint at(double weight) const { return {point.W, weight, point.R, point.max_switches}; }
    TsvmPoint target() const { return at(targets.front().first); }
    TsvmPoint at_stage(int stage) const { return at(point.W * std::pow(10, static_cast<double>(stage) / kStagesADecade)); }
    int first_stage() const {
        const double restart = kRestartCost * point.W * static_cast<double>(first_guesses.size());
        return stage_beyond(first_guesses.empty() ? kFirstWeight : restart, point.W);
    }
};

Lanes swap_limits(const std::vector<Path>& paths) {
    Lanes limits{};
    for (size_t lane = 0; lane < paths.size(); ++lane)
        limits[lane] = static_cast<float>(paths[lane].point.max_switches);
    return limits;
}

// A fit with its labels, and how far its alternation has got at the present weight.
struct Alternation {
    DualSvm svm;
    LabelSwapper swapper;
    Lanes swap_rounds{};
    Lanes movement{};  // summed over the rounds

    Mask low_cost() const { return svm.unlabelled_cost() * swapper.mean_squared_norm() < kLowCost; }

    // Returns the lanes whose labels are still moving. Movement is the swapped share of the rows, or
    // of the objective: under a high cost a single wrong label can outweigh all the rest.
    Mask swap(Mask lanes, float unlabelled, Lanes objective) {
        const auto [pairs, loss] = swapper.swap(svm, lanes & (swap_rounds < kSwapRounds));
        const Mask held_back = (pairs > 0) & (pairs >= swapper.limit());  // by -S: such rounds count for little
        swap_rounds += lanes ? (held_back ? all(kSwapRounds / unlabelled) : all(1)) : Lanes{};
        const Lanes moved = max(pairs / unlabelled, 0.5f * loss / objective);
        movement += moved;
        Mask again = (moved > kSettledSwaps) & low_cost() & ~held_back;
        for (int round = 0; round < kRoundsWithoutSweep && any(again); ++round) {
            const Lanes more = swapper.swap_again(svm, again) / unlabelled;
            movement += more;
            again &= more > kSettledSwaps;
        }
        return held_back | (moved > kSettledSwaps);
    }
};

class PathGroup {
public:
    PathGroup(const Problem& problem, std::vector<Path> paths, const SolutionSink& sink)
        : problem_(problem),
          unlabelled_(static_cast<float>(problem.unlabelled.size())),
          paths_(std::move(paths)),
          sink_(sink),
          state_{DualSvm(problem), LabelSwapper(problem, swap_limits(paths_))},
          branch_(state_) {}

    void run() {
        start();
        int stage = paths_.front().first_stage();
        for (const Path& path : paths_) stage = std::min(stage, path.first_stage());
        const auto due = [&](const Path& path) { return stage_beyond(path.target().U, path.point.W) <= stage; };
        const auto steps = [&](const Path& path) { return stage >= path.first_stage() && stage % path.stride == 0; };
        for (; any(unfinished([](const Path&) { return true; })); ++stage) {
            while (any(unfinished(due))) finish(unfinished(due));
            advance(unfinished(steps), stage);
        }
    }

private:
    template <class Condition>
    Mask unfinished(Condition condition) const {
        Mask lanes{};
        for (size_t lane = 0; lane < paths_.size(); ++lane)
            lanes[lane] = -(!paths_[lane].targets.empty() && condition(paths_[lane]));
        return lanes;
    }

    Mask in_dual() const {
        return unfinished([](const Path& path) { return !path.primal; });
    }

    // The supervised fit guesses the first labels.
    void start() {
        state_.svm.set_negligible(kNegligibleStep);
        std::vector<double> f;
        for (size_t lane = 0; lane < paths_.size(); ++lane) {
            const TsvmPoint& point = paths_[lane].point;
            if (lane == 0 || point.W != paths_[lane - 1].point.W) {
                Model supervised;
                fit_labelled(problem_, point.W, supervised);
                f = scores(problem_.x, supervised);
            }
            const std::vector<int8_t>& given = paths_[lane].first_guesses;
            state_.svm.set_guesses(lane, given.empty() ? top_share(problem_, f, point.R) : given);
            state_.svm.start_from(lane, labelled_cost(problem_, point.W), f);
        }
    }

    static Solution without_model(const Alternation& state, size_t lane) {
        return {Model{}, 0, true, static_cast<int64_t>(state.swapper.total()[lane]), state.svm.guesses(lane)};
    }

    void advance(Mask lanes, int stage) {
        const Mask stepping = lanes & in_dual();
        for_each_lane(stepping, [&](size_t lane) { state_.svm.set_costs(lane, paths_[lane].at_stage(stage)); });
        state_.svm.stretch(stepping);
        state_.swap_rounds = state_.movement = Lanes{};
        Lanes waited{};
        Mask active = stepping;
        for (uint64_t round = 0; any(active); ++round) {
            const DualSvm::Residual residual = state_.svm.sweep(active, static_cast<uint64_t>(stage), round);
            const Mask fitted = active & ((residual.gap <= kPathGap) | (residual.margin <= kPathMargin));
            waited += active & ~fitted ? all(1) : Lanes{};
            active &= (state_.swap(fitted, unlabelled_, residual.objective) | ~fitted) & (waited < kPathPatience);
            active &= ~state_.low_cost() | (state_.swap_rounds < kRowsForOneRound / unlabelled_);
        }
        for_each_lane(lanes, [&](size_t lane) {
            Path& path = paths_[lane];
            if (waited[lane] >= kPathPatience) path.primal = without_model(state_, lane);
            if (path.primal)
                switch_in_primal(problem_, path.at_stage(stage), *path.primal);
            else
                path.stride = stride_for(state_.movement[lane] / static_cast<float>(path.stride));
        });
    }

    void deliver(size_t lane, const Solution& fit) {
        sink_(paths_[lane].targets.front().second, fit);
        paths_[lane].targets.pop_front();
    }

    void finish_in_primal(size_t lane, Solution fit) {
        switch_in_primal(problem_, paths_[lane].target(), fit);
        deliver(lane, fit);
    }

    // Finishes each lane's next U on a copy, so that the path does not depend on which U are asked for.
    void finish(Mask lanes) {
        Mask open = lanes & in_dual();
        for_each_lane(lanes & ~open, [&](size_t lane) { finish_in_primal(lane, *paths_[lane].primal); });
        branch_ = state_;
        branch_.swap_rounds = Lanes{};
        for_each_lane(open, [&](size_t lane) { branch_.svm.set_costs(lane, paths_[lane].target()); });
        // Under a low cost, a path that stands at its target is usually near enough to the optimum already.
        const Lanes cost = branch_.svm.unlabelled_cost();
        const Mask arrived = branch_.low_cost() & (abs(state_.svm.unlabelled_cost() / cost - 1) < kRounding);
        branch_.svm.stretch(open & ~arrived);
        Lanes waited{};
        float strictness = 1;
        for (uint64_t attempt = 0; any(open); ++attempt, strictness *= 0.6f) {
            const Mask stalled = approach(attempt == 0 ? open & ~arrived : open, attempt, strictness, waited);
            for_each_lane(stalled, [&](size_t lane) { finish_in_primal(lane, with_model(lane)); });
            open &= ~stalled;
            branch_.svm.refresh_scores(open);  // one pass for all lanes
            open &= ~deliver_optimal(open);
        }
    }

    // Sweeps each lane of the branch until it seems optimal. Labels move in the first attempt only.
    // Returns the lanes that ran out of patience instead.
    Mask approach(Mask active, uint64_t attempt, float strictness, Lanes& waited) {
        branch_.svm.set_negligible(kNegligibleStep * strictness);
        Mask moving = attempt == 0 ? active : Mask{}, stalled{};
        for (uint64_t round = 0; any(active); ++round) {
            const Mask shrink = round % kShrunkRounds == 0 ? Mask{} : active;
            const DualSvm::Residual residual =
                branch_.svm.sweep(active, kFinalStage + attempt, round, waited >= 2, shrink);
            const Mask fitted = active & moving & ((residual.gap <= kPathGap) | (residual.margin <= kPathMargin));
            const Lanes swapped_before = branch_.swapper.total();
            waited += active & ~fitted ? all(1) : Lanes{};
            moving &= branch_.swap(fitted, unlabelled_, residual.objective) | ~fitted;
            const Mask settled = ~moving & (branch_.low_cost() | (branch_.swapper.total() == swapped_before));
            const Mask likely = settled & ((residual.gap <= kFinalGap * strictness * strictness) |
                                           (residual.margin <= kLikelyMargin * strictness));
            stalled |= active & (waited >= kFinalPatience);
            active &= ~likely & ~stalled;
        }
        return stalled;
    }

    // Under a high cost Newton steps from zero would not get as far as coordinate descent has come.
    Solution with_model(size_t lane) const {
        Solution fit = without_model(branch_, lane);
        fit.model = branch_.svm.model(lane);
        return fit;
    }

    // Returns the lanes that it delivered.
    Mask deliver_optimal(Mask lanes) {
        if (!any(lanes)) return lanes;
        auto fits = certify(problem_, branch_.svm, lanes, kFinalGap);
        for_each_lane(lanes, [&](size_t lane) {
            lanes[lane] = -fits[lane].has_value();
            if (!fits[lane]) return;
            auto& [model, f, guesses] = *fits[lane];
            const double objective = reported_objective(problem_, paths_[lane].target(), model, f);
            const auto switches = static_cast<int64_t>(branch_.swapper.total()[lane]);
            deliver(lane, {std::move(model), objective, true, switches, std::move(guesses), std::move(f)});
        });
        return lanes;
    }

    static constexpr uint64_t kFinalStage = 1 << 20;  // keys the row order, apart from every real stage

    const Problem& problem_;
    const float unlabelled_;
    std::vector<Path> paths_;  // by rising W
    const SolutionSink& sink_;
    Alternation state_, branch_;  // the branch is kept for its memory
};

}  // namespace

void fit_multiswitch(const Problem& problem, const std::vector<TsvmPoint>& points, const SolutionSink& sink) {
    std::map<std::tuple<double, double, double>, Path> paths;
    for (size_t number = 0; number < points.size(); ++number) {
        const TsvmPoint& point = points[number];
        if (point.U == 0 || problem.unlabelled.empty()) {
            sink(number, supervised_fit(problem, point));
            continue;
        }
        Path& path = paths[{point.W, point.R, point.max_switches}];
        path.point = point;
        path.targets.emplace_back(point.U, number);
    }
    for (auto next = paths.begin(); next != paths.end();) {
        std::vector<Path> group;
        for (; next != paths.end() && group.size() < kLanes; ++next) {
            std::sort(next->second.targets.begin(), next->second.targets.end());
            group.push_back(std::move(next->second));
        }
        PathGroup(problem, std::move(group), sink).run();
    }
}

void fit_restarts(const Problem& problem, const std::vector<TsvmPoint>& points, const std::vector<int8_t>& guesses,
                  const SolutionSink& sink) {
    const size_t u = problem.unlabelled.size();
    if (u == 0 || guesses.size() != points.size() * u) throw InputError("the first guesses do not match the points");
    for (size_t number = 0; number < points.size();) {
        std::vector<Path> group;
        for (; number < points.size() && group.size() < kLanes; ++number) {
            Path& path = group.emplace_back();
            path.point = points[number];
            path.targets.emplace_back(path.point.U, number);
            path.first_guesses.assign(guesses.data() + number * u, guesses.data() + (number + 1) * u);
        }
        PathGroup(problem, std::move(group), sink).run();
    }
}

}  // namespace tsvm
