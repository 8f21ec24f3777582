/* A command line for the LIBLINEAR library:
 *   train [-s solver] [-c cost] [-B bias] [-e tolerance] [-v folds] [-q] TRAIN [MODEL]
 * Bad usage or input exits with code 1, as LIBLINEAR's own program does. */
#define _POSIX_C_SOURCE 200809L

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "liblinear_rows.h"

static const char USAGE[] = "usage: train [-s 0..7] [-c C] [-B bias] [-e eps] [-v folds] [-q] TRAIN [MODEL]";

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
    struct problem data = read_problem(path);
    set_features(&data, data.n, bias);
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
