#define _POSIX_C_SOURCE 200809L

#include "liblinear_rows.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

static const char SPACES[] = " \t\r\n";

_Noreturn void fail(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    exit(1);
}

void *resized(void *memory, size_t bytes) {
    memory = realloc(memory, bytes);
    if (!memory) fail("out of memory");
    return memory;
}

int is_number(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

/* The pairs left in strtok's line. A row ends in a place for the bias, and then in index -1. */
static struct feature_node *read_row(size_t most_pairs, int *highest, const char *path, int line) {
    struct feature_node *row = resized(NULL, (most_pairs + 2) * sizeof *row);
    size_t count = 0;
    for (char *pair; (pair = strtok(NULL, SPACES)) && *pair != '#'; ++count) {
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

struct problem read_problem(const char *path) {
    struct problem data = {.bias = -1};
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
    return data;
}

void set_features(struct problem *data, int features, double bias) {
    data->n = features + (bias >= 0);
    data->bias = bias;
    for (int row = 0; row < data->l; ++row) {
        struct feature_node *end = data->x[row];
        while (end->index != -1 && end->index <= features) ++end;
        if (bias >= 0) *end++ = (struct feature_node){data->n, bias};
        end->index = -1;
    }
}
