/* A choice of ranks or threads, as people write it: 0,3,8-15. */
#ifndef ANALYSIS_UTIL_SELECTION_H
#define ANALYSIS_UTIL_SELECTION_H

#include "cct/base/error.h"

#include <stdbool.h>
#include <stdint.h>

/* NULL is a valid list, and has every number. */
bool selection_is_valid(const char *list);
bool selection_has(const char *list, int64_t number);

/* As selection_is_valid, with the reason. */
bool selection_check(const char *list, struct cct_error *error);

/* Takes the next "3" or "8-15" off a list. False at its end, or where it is malformed. */
bool selection_next(const char **list, int64_t *first, int64_t *last);

#endif
