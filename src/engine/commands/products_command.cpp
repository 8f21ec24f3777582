#include "commands/commands.h"
#include "io/errors.h"
#include "linalg/lane_weights.h"

namespace tsvm {

// WEIGHTS holds float32 [models][columns], and OUT gets float32 [models][rows].
int run_products(const Arguments& arguments) {
    if (arguments.size() != 3) throw InputError("usage: --products MATRIX WEIGHTS OUT");
    const MappedFile matrix_file(arguments[0]), weights(arguments[1]);
    const Matrix x = view_matrix(matrix_file);
    if (x.columns == 0 || weights.size() % (x.columns * sizeof(float)) != 0)
        throw InputError("the weights do not match the matrix");
    const size_t models = weights.size() / (x.columns * sizeof(float));

    AtomicFile out(arguments[2]);
    LaneWeights group(x);
    BigVector<Lanes> dots(x.rows);
    BigVector<float> products(kLanes * x.rows);
    for (size_t first = 0; first < models; first += kLanes) {
        const size_t count = std::min(kLanes, models - first);
        group.assign(weights.at<float>(0) + first * x.columns, count);
        weights.release();  // or they would all stay in this process's memory
        for (size_t row = 0; row < x.rows; ++row) dots[row] = group.dot(row);
        for_each_lane_and_item(first_lanes(count), x.rows,
                               [&](size_t lane, size_t row) { products[lane * x.rows + row] = dots[row][lane]; });
        out.write(products.data(), count * x.rows * sizeof(float));
    }
    out.commit();
    return 0;
}

}  // namespace tsvm
