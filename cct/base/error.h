/* A failure explained in one line, for the caller to show. */
#ifndef CCT_BASE_ERROR_H
#define CCT_BASE_ERROR_H

#include <stdbool.h>

enum {
    CCT_ERROR_SIZE = 1024
};

struct cct_error {
    char text[CCT_ERROR_SIZE];
};

/* Fills `error` and returns false, so that a check can end in `return cct_fail(...)`. */
bool cct_fail(struct cct_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
