#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "io/files.h"

namespace tsvm {

// A view of a compressed-sparse-row matrix.
struct Matrix {
    size_t rows, columns;
    const int64_t* start;
    const int32_t* column;
    const float* value;

    double dot(size_t row, const std::vector<double>& weights) const {
        double sum = 0;
        for (int64_t k = start[row]; k < start[row + 1]; ++k) sum += value[k] * weights[column[k]];
        return sum;
    }
    void add_row(size_t row, double factor, std::vector<double>& weights) const {
        for (int64_t k = start[row]; k < start[row + 1]; ++k) weights[column[k]] += factor * value[k];
    }
    std::vector<float> squared_row_norms() const;
};

struct OwnedMatrix {
    size_t columns = 0;
    std::vector<int64_t> start{0};
    std::vector<int32_t> column;
    std::vector<float> value;

    size_t rows() const { return start.size() - 1; }
    Matrix view() const { return {rows(), columns, start.data(), column.data(), value.data()}; }

    // Drops empty columns and puts frequent ones first, where they stay in the cache.
    // Returns the former number of each column.
    std::vector<int32_t> compact();
};

// The exchange format with Python, in native byte order:
// int64 rows, columns, non-zeros; int64 start[rows + 1]; int32 column[]; float32 value[].
Matrix view_matrix(const MappedFile& file);
void write_matrix(const OwnedMatrix& matrix, AtomicFile& file);

}  // namespace tsvm
