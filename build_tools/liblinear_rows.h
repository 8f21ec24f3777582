/* What LIBLINEAR's two front ends share: reading rows, and failing. */
#ifndef LIBLINEAR_ROWS_H
#define LIBLINEAR_ROWS_H

#include <stddef.h>

#include "linear.h"

/* Prints a line on stderr and exits with code 1, as LIBLINEAR's own programs do. */
_Noreturn void fail(const char *format, ...);
void *resized(void *memory, size_t bytes);
int is_number(const char *text, double *value);

/* The labelled rows of a file, with no bias feature. */
struct problem read_problem(const char *path);
/* Drops the features past `features` and, unless `bias` is negative, appends the bias feature. */
void set_features(struct problem *data, int features, double bias);

#endif
