/* The rules of --fail-on: by how much a metric's total may grow. */
#ifndef CLI_DIFF_RULES_H
#define CLI_DIFF_RULES_H

#include "lib/cli/diff/comparison.h"
#include "lib/common/text/parse.h"

enum verdict {
    PASSED,
    /* A run lacks data that the rule needs. */
    UNDECIDED,
    FAILED,
};

struct rule {
    char *name;
    /* In percent. */
    struct fraction limit;
    /* Among the comparison's, once that is known. */
    uint32_t metric;
    enum verdict verdict;
    /* NULL, or what that side lacks, in words that follow "the old run" or "the new run". */
    const char *lack;
    enum side lacking_side;
};

struct rules {
    TABLE_OF(struct rule);
};

/* Adds those of a list with commas between. False, after saying why, if one is malformed. */
bool rules_add(struct rules *rules, const char *list);
void rules_free(struct rules *rules);

/* Gives its verdict to a rule whose metric is known. `lacks` has each run's missing_threads. */
void rule_judge(struct rule *rule, const struct comparison *comparison,
                const char *const lacks[SIDES]);

static inline const char *rule_lacking_run(const struct rule *rule)
{
    return rule->lacking_side == OLD ? "the old run" : "the new run";
}

static inline double rule_percent(const struct rule *rule)
{
    return (double)rule->limit.numerator / (double)rule->limit.denominator;
}

#endif
