#include "io/text_reader.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "io/errors.h"

namespace tsvm {
namespace {

constexpr double kMaxMagnitude = 1e15;  // squares and their sums must fit in single precision

bool is_space(char c) { return c == ' ' || c == '\t'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view next_token(std::string_view& line) {
    size_t begin = 0;
    while (begin < line.size() && is_space(line[begin])) ++begin;
    size_t end = begin;
    while (end < line.size() && !is_space(line[end])) ++end;
    const std::string_view token = line.substr(begin, end - begin);
    line.remove_prefix(end);
    return token;
}

std::string quoted(std::string_view text) {
    std::string shown(text.substr(0, 40));
    for (char& c : shown)
        if (c < ' ' || c > '~') c = '?';
    return "'" + shown + (text.size() > 40 ? "...'" : "'");
}

// Fixed-width formats pad a value, as in "40: .50".
std::string_view next_pair(std::string_view& line) {
    const std::string_view token = next_token(line);
    if (token.empty() || token.back() != ':') return token;
    std::string_view rest = line;
    const std::string_view value = next_token(rest);
    if (!parse_number(value)) return token;
    line = rest;
    return {token.data(), static_cast<size_t>(value.data() - token.data()) + value.size()};
}

double parse_label(std::string_view token, const LineReader& lines) {
    const std::optional<double> label = parse_number(token);
    if (!label) {
        std::string cause = "expected a numeric label first, found " + quoted(token);
        if (token.find(':') != token.npos)
            cause += ", so the row has no label";
        else if (token.find(',') != token.npos && parse_number(token.substr(0, token.find(','))))
            cause += ", which is several labels, and a row takes one label";
        lines.fail(cause);
    }
    return *label;
}

using Entry = std::pair<int32_t, float>;

Entry parse_entry(std::string_view token, int index_base, const LineReader& lines) {
    size_t colon = 0;
    int64_t index = 0;
    for (; colon < token.size() && is_digit(token[colon]); ++colon) {
        index = index * 10 + (token[colon] - '0');
        if (index > kMaxFeatureIndex)
            lines.fail("the index in " + quoted(token) + " is above the limit of " + std::to_string(kMaxFeatureIndex));
    }
    if (colon == 0 || colon == token.size() || token[colon] != ':')
        lines.fail("expected index:value, found " + quoted(token));
    if (index < index_base) lines.fail("indices start at 1 here, found " + quoted(token));
    size_t start = colon + 1;
    while (start < token.size() && is_space(token[start])) ++start;
    const std::optional<double> value = parse_number(token.substr(start));
    if (!value) lines.fail("the value in " + quoted(token) + " is not a finite number");
    if (std::fabs(*value) > kMaxMagnitude) lines.fail("the value in " + quoted(token) + " is beyond 1e15");
    return {static_cast<int32_t>(index - index_base), static_cast<float>(*value)};
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
    // Up to 15 digits without an exponent convert exactly with one division; strtod is slow.
    static constexpr double kPowers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                         1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if (text.empty()) return std::nullopt;
    size_t at = text[0] == '-' || text[0] == '+', digits = 0, decimals = 0;
    uint64_t mantissa = 0;
    for (; at < text.size() && is_digit(text[at]); ++at, ++digits) mantissa = mantissa * 10 + (text[at] - '0');
    if (at < text.size() && text[at] == '.')
        for (++at; at < text.size() && is_digit(text[at]); ++at, ++digits, ++decimals)
            mantissa = mantissa * 10 + (text[at] - '0');
    if (digits == 0) return std::nullopt;
    if (at == text.size() && digits <= 15)
        return (text[0] == '-' ? -1.0 : 1.0) * static_cast<double>(mantissa) / kPowers[decimals];
    if (at < text.size() && text[at] != 'e' && text[at] != 'E') return std::nullopt;
    const std::string terminated(text);
    char* end = nullptr;
    const double value = std::strtod(terminated.c_str(), &end);
    if (end != terminated.c_str() + terminated.size() || !std::isfinite(value)) return std::nullopt;
    return value;
}

LineReader::LineReader(const std::string& path, std::string name, size_t first_line)
    : file_(std::fopen(path.c_str(), "rb")), name_(std::move(name)), line_number_(first_line - 1) {
    if (!file_) throw InputError(name_ + ": " + std::strerror(errno));
}

LineReader::~LineReader() { std::fclose(file_); }

void LineReader::fail(const std::string& cause) const {
    throw InputError(name_ + ", line " + std::to_string(line_number_) + ": " + cause);
}

std::optional<std::string_view> LineReader::next_raw() {
    constexpr size_t kBlock = 1 << 20;
    ++line_number_;
    for (size_t end = position_;;) {
        // A zero byte ends the search, but not the line.
        while ((end += std::strcspn(buffer_.c_str() + end, "\r\n")) < buffer_.size() && buffer_[end] == '\0') ++end;
        if (end - position_ > kMaxLineBytes) fail("the line is longer than the limit of 64 MiB");
        // One more byte must be in sight to tell CR from CRLF.
        if (end + 1 < buffer_.size() || std::feof(file_)) {
            if (position_ >= buffer_.size()) return std::nullopt;
            const std::string_view line(buffer_.data() + position_, end - position_);
            position_ = end + (buffer_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
            return line;
        }
        buffer_.erase(0, position_);
        end -= position_;
        position_ = 0;
        const size_t held = buffer_.size();
        buffer_.resize(held + kBlock);
        buffer_.resize(held + std::fread(&buffer_[held], 1, kBlock, file_));
        if (std::ferror(file_)) throw InputError(name_ + ": " + std::strerror(errno));
    }
}

std::optional<std::string_view> LineReader::next() {
    while (std::optional<std::string_view> line = next_raw()) {
        if (line->substr(0, 3) == "\xEF\xBB\xBF") line->remove_prefix(3);
        while (!line->empty() && is_space(line->front())) line->remove_prefix(1);
        const size_t comment = line->find('#');
        if (comment != 0) return line->substr(0, comment);
    }
    return std::nullopt;
}

TextRows read_rows(LineReader& lines, RowFormat format, int index_base) {
    TextRows result;
    OwnedMatrix& matrix = result.matrix;
    std::vector<Entry> entries;
    while (std::optional<std::string_view> line = lines.next()) {
        if (format == RowFormat::kLabelled) {
            if (line->empty()) continue;
            result.labels.push_back(parse_label(next_token(*line), lines));
        }
        entries.clear();
        for (std::string_view token; !(token = next_pair(*line)).empty();)
            if (token.substr(0, 4) != "qid:") entries.push_back(parse_entry(token, index_base, lines));
        if (!std::is_sorted(entries.begin(), entries.end())) std::sort(entries.begin(), entries.end());
        for (size_t k = 0; k < entries.size(); ++k) {
            if (k > 0 && entries[k].first == entries[k - 1].first)
                lines.fail("index " + std::to_string(entries[k].first + index_base) + " is repeated");
            matrix.column.push_back(entries[k].first);
            matrix.value.push_back(entries[k].second);
        }
        if (!entries.empty()) matrix.columns = std::max(matrix.columns, static_cast<size_t>(entries.back().first) + 1);
        matrix.start.push_back(static_cast<int64_t>(matrix.value.size()));
    }
    return result;
}

std::vector<double> read_numbers(LineReader& lines, bool (*allowed)(double), const char* expected) {
    std::vector<double> numbers;
    size_t blank_line = 0;
    while (const std::optional<std::string_view> line = lines.next()) {
        if (line->empty()) {
            blank_line = lines.line_number();
            continue;
        }
        if (blank_line) lines.fail("a number follows the blank line " + std::to_string(blank_line));
        std::string_view rest = *line;
        const std::optional<double> number = parse_number(next_token(rest));
        if (!number || !next_token(rest).empty() || (allowed && !allowed(*number)))
            lines.fail(std::string("expected ") + expected + ", found " + quoted(*line));
        numbers.push_back(*number);
    }
    return numbers;
}

}  // namespace tsvm
