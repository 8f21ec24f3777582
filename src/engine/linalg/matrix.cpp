#include "linalg/matrix.h"

#include <algorithm>

#include "io/errors.h"

namespace tsvm {

std::vector<float> Matrix::squared_row_norms() const {
    std::vector<float> norms(rows);
    for (size_t row = 0; row < rows; ++row)
        for (int64_t k = start[row]; k < start[row + 1]; ++k) norms[row] += value[k] * value[k];
    return norms;
}

std::vector<int32_t> OwnedMatrix::compact() {
    std::vector<int32_t> count(columns), kept;
    for (int32_t j : column) ++count[j];
    for (size_t j = 0; j < columns; ++j)
        if (count[j] > 0) kept.push_back(static_cast<int32_t>(j));
    std::stable_sort(kept.begin(), kept.end(), [&](int32_t a, int32_t b) { return count[a] > count[b]; });
    std::vector<int32_t> renumbered = std::move(count);
    for (size_t j = 0; j < kept.size(); ++j) renumbered[kept[j]] = static_cast<int32_t>(j);
    for (int32_t& j : column) j = renumbered[j];
    columns = kept.size();
    return kept;
}

Matrix view_matrix(const MappedFile& file) {
    constexpr size_t kHeader = 3 * sizeof(int64_t);
    const InputError damaged("the matrix file is damaged");
    if (file.size() < kHeader) throw damaged;
    const uint64_t* header = file.at<uint64_t>(0);
    const size_t rows = header[0], columns = header[1], entries = header[2];
    const size_t columns_at = kHeader + (rows + 1) * sizeof(int64_t);
    const size_t values_at = columns_at + entries * sizeof(int32_t);
    if (rows > file.size() || entries > file.size() || values_at + entries * sizeof(float) != file.size())
        throw damaged;
    const Matrix matrix{rows, columns, file.at<int64_t>(kHeader), file.at<int32_t>(columns_at),
                        file.at<float>(values_at)};
    uint32_t highest = 0;
    for (size_t k = 0; k < entries; ++k) highest = std::max(highest, static_cast<uint32_t>(matrix.column[k]));
    if (matrix.start[0] != 0 || static_cast<size_t>(matrix.start[rows]) != entries ||
        !std::is_sorted(matrix.start, matrix.start + rows + 1) || (entries > 0 && highest >= columns))
        throw damaged;
    return matrix;
}

void write_matrix(const OwnedMatrix& matrix, AtomicFile& file) {
    file.write(std::vector<uint64_t>{matrix.rows(), matrix.columns, matrix.value.size()});
    file.write(matrix.start);
    file.write(matrix.column);
    file.write(matrix.value);
}

}  // namespace tsvm
