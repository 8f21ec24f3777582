#include "methods/newton.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tsvm {
namespace {

using Vector = std::vector<double>;  // the bias is the last entry

constexpr int kMaxNewtonSteps = 200, kMaxConjugateSteps = 1000, kMaxLineSteps = 60;

struct Local {
    double value, slope, curvature;
};

Local loss_at(double f, const RowCost& cost, Loss loss) {
    const double up = loss == Loss::kSquared || f < 1 ? cost.positive : 0;
    const double down = loss == Loss::kSquared || f > -1 ? cost.negative : 0;
    return {0.5 * (up * square(f - 1) + down * square(f + 1)), up * (f - 1) + down * (f + 1), up + down};
}

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

void add(Vector& to, double factor, const Vector& from) {
    for (size_t j = 0; j < to.size(); ++j) to[j] += factor * from[j];
}

// Solves (I + XᵀDX) step = −gradient, roughly.
Vector newton_step(const Matrix& x, const Vector& curvature, const Vector& gradient) {
    Vector step(gradient.size()), residual(gradient.size());
    add(residual, -1, gradient);
    Vector direction = residual, product;
    double size = squared_length(residual);
    const double enough = 1e-3 * size;
    for (int k = 0; k < kMaxConjugateSteps && size > enough; ++k) {
        product = direction;
        for (size_t row = 0; row < x.rows; ++row) {
            if (curvature[row] == 0) continue;
            const double factor = curvature[row] * (x.dot(row, direction) + direction.back());
            x.add_row(row, factor, product);
            product.back() += factor;
        }
        const double length = size / dot(direction, product);
        add(step, length, direction);
        add(residual, -length, product);
        const double previous = size;
        size = squared_length(residual);
        for (size_t j = 0; j < step.size(); ++j) direction[j] = residual[j] + size / previous * direction[j];
    }
    return step;
}

// The minimum along a line: bracketed Newton on the piecewise linear slope.
double line_minimum(const Vector& w, const Vector& step, const Vector& f, const Vector& change,
                    const std::vector<RowCost>& costs, Loss loss) {
    const double along = dot(w, step), size = squared_length(step);
    double low = 0, high = INFINITY, t = 1;
    for (int k = 0; k < kMaxLineSteps; ++k) {
        double slope = along + t * size, curvature = size;
        for (size_t row = 0; row < f.size(); ++row) {
            const Local local = loss_at(f[row] + t * change[row], costs[row], loss);
            slope += local.slope * change[row];
            curvature += local.curvature * square(change[row]);
        }
        (slope < 0 ? low : high) = t;
        const double next = t - slope / curvature;
        if (!(std::fabs(next - t) > 1e-9 * t)) break;
        t = next > low && next < high ? next : 0.5 * (low + high);
    }
    return t;
}

}  // namespace

bool minimise_primal(const Matrix& x, const std::vector<RowCost>& costs, Loss loss, double tolerance, Model& model) {
    model.weights.resize(x.columns);
    Vector f = scores(x, model), w = model.weights, curvature(x.rows), change(x.rows);
    w.push_back(model.bias);
    bool converged = false;
    double previous = INFINITY;
    for (int k = 0; k < kMaxNewtonSteps; ++k) {
        Vector gradient = w;
        double objective = 0.5 * squared_length(w);
        for (size_t row = 0; row < x.rows; ++row) {
            const Local local = loss_at(f[row], costs[row], loss);
            objective += local.value;
            curvature[row] = local.curvature;
            if (local.slope != 0) x.add_row(row, local.slope, gradient);
            gradient.back() += local.slope;
        }
        // The objective is 1-strongly convex, so ½‖gradient‖² bounds the distance to its minimum.
        // Under huge costs rounding keeps that bound high, and only the standstill tells.
        converged = 0.5 * squared_length(gradient) <= tolerance * objective ||
                    previous - objective <= 1e-4 * tolerance * objective;
        if (converged || !std::isfinite(objective)) break;
        previous = objective;
        const Vector step = newton_step(x, curvature, gradient);
        for (size_t row = 0; row < x.rows; ++row) change[row] = x.dot(row, step) + step.back();
        const double t = line_minimum(w, step, f, change, costs, loss);
        add(w, t, step);
        add(f, t, change);
    }
    model.bias = w.back();
    model.weights.assign(w.begin(), w.end() - 1);
    return converged;
}

}  // namespace tsvm
