/* The rules of --fail-on: by how much a metric's total may grow. */
#ifndef DIFF_RULES_H
#define DIFF_RULES_H

#include "lib/cli/diff/comparison.h"

struct rule {
    char *name;
    /* The limit is `digits` / `scale` percent, kept apart so that the boundary is exact. */
    int64_t digits;
    int64_t scale;
    /* Among the comparison's, once that is known. */
    uint32_t metric;
};

struct rules {
    TABLE_OF(struct rule);
};

/* Adds those of a list with commas between. False, after saying why, if one is malformed. */
bool rules_add(struct rules *rules, const char *list);
void rules_free(struct rules *rules);

bool limit_is_passed(const struct rule *rule, const struct comparison *comparison);

static inline double rule_percent(const struct rule *rule)
{
    return (double)rule->digits / (double)rule->scale;
}

#endif
