/* A command line for the LIBLINEAR library:
 *   predict [-b 0|1] [-q] TEST MODEL OUT
 * OUT gets a label a row. With -b 1 and a logistic model, each class's probability follows the label. */
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "liblinear_rows.h"

static const char USAGE[] = "usage: predict [-b 0|1] [-q] TEST MODEL OUT";

/* Returns the number of rows that got their own label. */
static int write_predictions(FILE *out, const struct model *model, const struct problem *data, int with_probabilities) {
    const int columns = with_probabilities ? model->nr_class : 0;
    double *probabilities = resized(NULL, (size_t)(columns + 1) * sizeof *probabilities);
    if (columns) {
        fputs("labels", out);
        for (int column = 0; column < columns; ++column) fprintf(out, " %d", model->label[column]);
        fputc('\n', out);
    }
    int correct = 0;
    for (int row = 0; row < data->l; ++row) {
        const double label =
            columns ? predict_probability(model, data->x[row], probabilities) : predict(model, data->x[row]);
        fprintf(out, "%.17g", label);
        for (int column = 0; column < columns; ++column) fprintf(out, " %g", probabilities[column]);
        fputc('\n', out);
        correct += label == data->y[row];
    }
    return correct;
}

int main(int argc, char **argv) {
    int with_probabilities = 0, quiet = 0;
    for (int flag; (flag = getopt(argc, argv, "b:q")) != -1;) {
        if (flag == '?' || (flag == 'b' && strcmp(optarg, "0") && strcmp(optarg, "1"))) fail(USAGE);
        if (flag == 'b') with_probabilities = *optarg == '1';
        if (flag == 'q') quiet = 1;
    }
    if (argc - optind != 3) fail(USAGE);
    const char *test_path = argv[optind], *model_path = argv[optind + 1], *out_path = argv[optind + 2];

    const struct model *model = load_model(model_path);
    if (!model) fail("%s: cannot be read as a LIBLINEAR model", model_path);
    if (check_regression_model(model)) fail("%s: a regression model, and this program classifies", model_path);
    if (with_probabilities && !check_probability_model(model)) fail("-b 1 needs a logistic model (train -s 0, 6 or 7)");
    /* All rows are read first, so that a bad one leaves no partial OUT. */
    struct problem data = read_problem(test_path);
    set_features(&data, model->nr_feature, model->bias);

    FILE *out = fopen(out_path, "w");
    if (!out) fail("%s: cannot be written", out_path);
    const int correct = write_predictions(out, model, &data, with_probabilities);
    if (ferror(out) || fclose(out) != 0) fail("%s: cannot be written", out_path);
    if (!quiet) printf("Accuracy = %g%% (%d/%d)\n", 100.0 * correct / data.l, correct, data.l);
    return 0;
}
