/* Why the devices had nothing to do: their gaps, by the lines between which the host was. */
#ifndef ANALYSIS_VIEWS_IDLE_H
#define ANALYSIS_VIEWS_IDLE_H

#include "lib/analysis/tree/tree.h"

/* How the paths of the operations on the two sides of a gap are related. */
enum gap_relation {
    /* They part in one function, and the second goes on from a later line, or no line is known. */
    GAP_IN_FUNCTION,
    /* The second goes on from an earlier line, so the host may have been in a caller meanwhile. */
    GAP_NEXT_PASS,
    GAP_SAME_LINE,
    GAP_NOTHING_SHARED,
    GAP_OTHER_THREAD,
    /* What came before was not kept. */
    GAP_NO_PREDECESSOR,
};

struct gap_side {
    /* The function that `file` and `line` lie in. NULL at the top of the tree. */
    const char *function;
    /* NULL without line information. `callee` then names what the function called. */
    const char *file;
    const char *callee;
    uint32_t line;
    /* The operation is part of the backward pass of that line's work. */
    uint32_t is_backward;
};

struct idle_cause {
    struct gap_side before;
    struct gap_side after;
    enum gap_relation relation;
    /* The rest is no part of the key. Neither time has any compiling; their difference is queued.
     */
    int64_t ns;
    int64_t host_late_ns;
    int64_t gaps;
    /* Of the pair of operations with the most time: their nodes, and where the second's path parts.
     */
    uint32_t before_node;
    uint32_t after_node;
    uint32_t parting_node;
    /* The ranges, as views show them, in which the second was called. */
    uint32_t ranges;
    int64_t hottest_ns;
    /* How many pairs of operations it has. */
    uint32_t pairs;
};

/* Each is added up over the devices of each process. Without a pause, the others sum to the first.
 */
struct time_budget {
    int64_t whole_ns;
    int64_t busy_ns;
    int64_t host_late_ns;
    int64_t queued_ns;
    int64_t compile_ns;
    int64_t startup_ns;
    int64_t tail_ns;
    /* The part of `startup_ns` in which the host was compiling. */
    int64_t startup_compile_ns;
};

static inline bool is_percent_of(int64_t part, int percent, int64_t whole)
{
    return 100 * (double)part >= percent * (double)whole;
}

/* All 0 for a run without busy time. It needs no sites. */
struct time_budget time_budget_of(const struct run *run);

struct idle {
    struct time_budget budget;
    /* By falling time. */
    TABLE_OF(struct idle_cause) causes;
    /* The path that compiled for longest, or 0. */
    uint32_t compile_node;
};

/* `tree` is folded, and its run was loaded `with_sites`. Free it whether or not this succeeds. */
bool idle_build(struct idle *idle, const struct tree *tree);
void idle_free(struct idle *idle);

#endif
