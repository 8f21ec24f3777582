/* A command line for the LIBLINEAR library:
 *   train [-s solver] [-c cost] [-B bias] [-e tolerance] [-v folds] [-q] TRAIN [MODEL]
 * Bad usage or input exits with code 1, as LIBLINEAR's own program does. */
#define _POSIX_C_SOURCE 200809L

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "linear.h"

static const char USAGE[] = "usage: train [-s 0..7] [-c C] [-B bias] [-e eps] [-v folds] [-q] TRAIN [MODEL]";
static const char SPACES[] = " \t\r\n";

static _Noreturn void fail(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    exit(1);
}

static void *resized(void *memory, size_t bytes) {
    memory = realloc(memory, bytes);
    if (!memory) fail("out of memory");
    return memory;
}

static int is_number(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

/* The pairs left in strtok's line. A row ends in a place for the bias, and then in index -1. */
static struct feature_node *read_row(size_t most_pairs, int *highest, const char *path, int line) {
    struct feature_node *row = resized(NULL, (most_pairs + 2) * sizeof *row);
    size_t count = 0;
    for (char *pair; (pair = strtok(NULL, SPACES)); ++count) {
        char *colon;
        const long index = strtol(pair, &colon, 10);
        if (*colon != ':' || index <= (count ? row[count - 1].index : 0) || index >= INT_MAX ||
            !is_number(colon + 1, &row[count].value))
            fail("%s, line %d: expected index:value with rising indices from 1", path, line);
        row[count].index = (int)index;
        if (index > *highest) *highest = (int)index;
    }
    row[count].index = row[count + 1].index = -1;
    return resized(row, (count + 2) * sizeof *row);
}

static struct problem read_problem(const char *path, double bias) {
    struct problem data = {.bias = bias};
    FILE *file = fopen(path, "r");
    if (!file) fail("%s: cannot be opened", path);
    char *line = NULL;
    size_t line_capacity = 0, row_capacity = 0;
    for (ssize_t length; (length = getline(&line, &line_capacity, file)) >= 0; ++data.l) {
        if ((size_t)data.l == row_capacity) {
            row_capacity = 2 * row_capacity + 64;
            data.y = resized(data.y, row_capacity * sizeof *data.y);
            data.x = resized(data.x, row_capacity * sizeof *data.x);
        }
        const char *label = strtok(line, SPACES);
        if (!label || !is_number(label, &data.y[data.l])) fail("%s, line %d: expected a label", path, data.l + 1);
        data.x[data.l] = read_row((size_t)length / 2, &data.n, path, data.l + 1);
    }
    free(line);
    fclose(file);
    if (data.l == 0) fail("%s: the file has no rows", path);
    if (bias < 0) return data;
    ++data.n;
    for (int row = 0; row < data.l; ++row) {
        struct feature_node *last = data.x[row];
        while (last->index != -1) ++last;
        *last = (struct feature_node){data.n, bias};
    }
    return data;
}

static void cross_validate(const struct problem *data, const struct parameter *settings, int folds) {
    double *predicted = resized(NULL, (size_t)data->l * sizeof *predicted), correct = 0;
    cross_validation(data, settings, folds, predicted);
    for (int row = 0; row < data->l; ++row) correct += predicted[row] == data->y[row];
    printf("Cross Validation Accuracy = %g%%\n", 100 * correct / data->l);
    free(predicted);
}

static void say_nothing(const char *text) { (void)text; }

int main(int argc, char **argv) {
    struct parameter settings = {.solver_type = L2R_L2LOSS_SVC_DUAL, .C = 1, .regularize_bias = 1};
    double bias = -1, folds = 0, value = 0;
    for (int flag; (flag = getopt(argc, argv, "s:c:B:e:v:q")) != -1;) {
        if (flag == '?' || (flag != 'q' && !is_number(optarg, &value))) fail(USAGE);
        if ((flag == 's' && (value < 0 || value > 7)) || (flag == 'v' && (value < 2 || value > INT_MAX))) fail(USAGE);
        if (flag == 's') settings.solver_type = (int)value;
        if (flag == 'c') settings.C = value;
        if (flag == 'B') bias = value;
        if (flag == 'e') settings.eps = value;
        if (flag == 'v') folds = value;
        if (flag == 'q') set_print_string_function(say_nothing);
    }
    if (argc - optind < 1 || argc - optind > 2) fail(USAGE);
    const int kind = settings.solver_type;
    if (settings.eps == 0) settings.eps = kind == 0 || kind == 2 || kind == 5 || kind == 6 ? 0.01 : 0.1;

    const char *path = argv[optind], *slash = strrchr(path, '/');
    const struct problem data = read_problem(path, bias);
    const char *complaint = check_parameter(&data, &settings);
    if (complaint) fail("%s", complaint);
    if (folds) {
        cross_validate(&data, &settings, (int)folds);
        return 0;
    }
    char *default_name = resized(NULL, strlen(path) + sizeof ".model");
    sprintf(default_name, "%s.model", slash ? slash + 1 : path);
    const char *name = argv[optind + 1] ? argv[optind + 1] : default_name;
    if (save_model(name, train(&data, &settings)) != 0) fail("%s: cannot be written", name);
    return 0;
}
