/* What `gpucct diff` writes to standard output. Each is false when memory is short. */
#ifndef CLI_DIFF_OUTPUT_H
#define CLI_DIFF_OUTPUT_H

#include "lib/cli/diff/rules.h"
#include "lib/cli/diff/subjects.h"

struct diff {
    const struct comparison *comparison;
    const struct rules *rules;
    /* The one metric to compare paths by, or 0 for every count and size. */
    uint32_t metric;
    bool all;
    bool is_focused;
    /* NULL for the view of paths. */
    const struct subjects *subjects;
    /* For texts that are made while printing. */
    struct string_pool *strings;
};

bool print_diff(const struct diff *diff);
bool json_diff(const struct diff *diff);

#endif
