/* The kinds of waste: their thresholds, and what is said about each. */
#ifndef ANALYSIS_VIEWS_ADVICE_RULES_H
#define ANALYSIS_VIEWS_ADVICE_RULES_H

#include "lib/analysis/tree/tree.h"

enum rule {
    RULE_TINY_COPIES,
    RULE_PAGEABLE_COPIES,
    RULE_CHURN,
    RULE_WAITS,
    RULE_TINY_KERNELS,
    RULE_LEAK,
    RULE_IMBALANCE,
};

/* doc/advice.md has the same table. Counts and totals are for each process. */
enum threshold {
    TINY_COPY_BYTES = 4096,
    TINY_COPIES = 100,
    PAGEABLE_COPIES = 4,
    PAGEABLE_BYTES = 4 << 20,
    CHURN_REALLOCS = 50,
    WAITS = 100,
    AWAITED_KERNEL_NS = 1000000,
    TINY_KERNEL_NS = 10000,
    TINY_KERNELS = 500,
    IMBALANCE_PERCENT = 20,
    IMBALANCE_SHARE_PERCENT = 5,
    IMBALANCE_NS = 100000000,
    /* Of the devices' time. */
    IDLE_PERCENT = 5,
    SHORT_GAP_NS = 50000,
    /* Of the wall time. */
    MINOR_PERCENT_OF_WALL = 1,
};

/* What one path, or all the paths of one line, give as evidence for a rule. */
struct suspect {
    enum rule rule;
    uint32_t node;
    uint32_t paths;
    uint32_t processes;
    /* The allocation or the launch that it concerns, or 0. */
    uint32_t related;
    int64_t ns;
    int64_t count;
    int64_t bytes;
    /* The kernels' device time; for an imbalance, the mean over the ranks. */
    int64_t device_ns;
    int32_t rank;
};

/* All the paths on which one line breaks one rule. */
struct finding {
    const char *rule;
    const char *title;
    const char *evidence;
    const char *remedy;
    /* The path with most at stake, and how many there are. Start-up and the tail have none. */
    uint32_t node;
    uint32_t paths;
    int64_t ns;
    int64_t count;
    int64_t bytes;
    /* The ranges, as views show them, in which that path mostly ran; and whether it ran in others.
     */
    uint32_t ranges;
    bool has_other_ranges;
    bool is_idle_time;
    /* Too little is at stake to matter beside the wall time. */
    bool is_minor;
};

bool is_opencl_call(const struct tree *tree, uint32_t node);

/* Whether a line's paths add up to enough. */
bool rule_is_broken(const struct suspect *suspect);

struct finding rule_finding(struct string_pool *strings, const struct tree *tree,
                            const struct suspect *suspect);

#endif
