// The one parser of SVMlight-format files and SvmLin's examples, labels and weights.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linalg/matrix.h"

namespace tsvm {

constexpr int32_t kMaxFeatureIndex = 1 << 26;
constexpr size_t kMaxLineBytes = size_t{1} << 26;

// Yields lines without their ending, comment or byte-order mark, and knows where it is.
class LineReader {
public:
    // `name` and `first_line` are what messages show: the file may be a block of a larger one.
    LineReader(const std::string& path, std::string name, size_t first_line = 1);
    ~LineReader();
    LineReader(const LineReader&) = delete;
    LineReader& operator=(const LineReader&) = delete;

    // Skips lines that hold only a comment; a blank line is returned, empty.
    std::optional<std::string_view> next();
    size_t line_number() const { return line_number_; }
    [[noreturn]] void fail(const std::string& cause) const;

private:
    std::optional<std::string_view> next_raw();
    std::FILE* file_;
    std::string name_, buffer_;
    size_t position_ = 0, line_number_;
};

struct TextRows {
    OwnedMatrix matrix;
    std::vector<double> labels;  // empty for an examples file
};

enum class RowFormat { kExamples, kLabelled };

// Columns are the file's indices less `index_base`. A blank line is a zero row in an examples
// file, where it stands for a label, and nothing in a labelled one.
TextRows read_rows(LineReader& lines, RowFormat format, int index_base);

// One number a line. Blank lines may only trail.
std::vector<double> read_numbers(LineReader& lines, bool (*allowed)(double) = nullptr,
                                 const char* expected = "one finite number");

// Nothing unless the whole text is a finite decimal number.
std::optional<double> parse_number(std::string_view text);

}  // namespace tsvm
