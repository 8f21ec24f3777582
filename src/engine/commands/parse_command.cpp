#include "commands/commands.h"
#include "io/errors.h"
#include "io/text_reader.h"

namespace tsvm {

int run_parse(const Arguments& arguments) {
    if (arguments.size() != 4) throw InputError("usage: --parse FORMAT FILE NAME FIRST_LINE");
    const std::string& format = arguments[0];
    LineReader lines(arguments[1], arguments[2], std::stoull(arguments[3]));
    TextRows rows;
    if (format == "numbers")
        rows.labels = read_numbers(lines);
    else
        rows = read_rows(lines, format == "examples" ? RowFormat::kExamples : RowFormat::kLabelled, 0);
    AtomicFile matrix("matrix"), numbers("numbers");
    write_matrix(rows.matrix, matrix);
    numbers.write(rows.labels);
    matrix.commit();
    numbers.commit();
    return 0;
}

}  // namespace tsvm
