/*
 * Judges each path by its sizes and times, and then each line by the sum of its suspect paths. So
 * a helper's large copies do not hide its tiny ones, and recursion does not spread them too thin.
 */
#include "lib/analysis/views/advice.h"

#include "lib/analysis/run/wall_time.h"
#include "lib/analysis/tree/fold.h"
#include "lib/analysis/views/idle.h"
#include "lib/analysis/views/idle_advice.h"
#include "lib/analysis/views/memory.h"
#include "lib/analysis/views/ranks.h"
#include "lib/analysis/views/transfers.h"

#include <stdlib.h>
#include <sys/param.h>

struct line {
    const char *function;
    const char *file;
    uint32_t line;
    enum rule rule;
    int64_t rank;
    struct suspect suspect;
    int64_t hottest_ns;
};

struct inquiry {
    struct run *run;
    const struct tree *tree;
    /* By node. */
    int64_t *kernel_ns;
    int64_t *timed;
    TABLE_OF(struct suspect) paths;
    TABLE_OF(struct line) lines;
};

static void add_up(struct suspect *sum, const struct suspect *part)
{
    combine_into(&sum->ns, CCT_SUM, part->ns);
    combine_into(&sum->count, CCT_SUM, part->count);
    combine_into(&sum->bytes, CCT_SUM, part->bytes);
    combine_into(&sum->device_ns, CCT_SUM, part->device_ns);
    sum->processes = MAX(sum->processes, part->processes);
}

static void suspect_path(struct inquiry *inquiry, struct suspect part)
{
    struct suspect key = {
        .rule = part.rule, .node = part.node, .related = part.related, .rank = part.rank};
    uint32_t index = table_add(&inquiry->paths.table, &key);
    add_up(&inquiry->paths.at[index], &part);
}

static double mean(int64_t total, int64_t count)
{
    return count > 0 ? (double)total / (double)count : 0;
}

static void examine_copy(struct inquiry *inquiry, struct suspect part, const struct run_leaf *leaf,
                         const int64_t *values)
{
    part.count = values[CCT_M_COPIES];
    part.bytes = values[CCT_M_COPY_BYTES];
    part.ns = own_time(part.count, values[CCT_M_API_NS], values[CCT_M_COPY_NS]);
    part.related = inquiry->tree->leaf_nodes[values[CCT_M_D2H_BYTES] ? leaf->source : leaf->target];
    bool tiny = mean(part.bytes, part.count) <= TINY_COPY_BYTES;
    part.rule = tiny ? RULE_TINY_COPIES : RULE_PAGEABLE_COPIES;
    if (!tiny) {
        double share = mean(values[CCT_M_PAGEABLE_BYTES], part.bytes);
        part.ns = share > 0 && share < 1 ? nearest_value((double)part.ns * share) : part.ns;
        part.count = values[CCT_M_PAGEABLE_COPIES];
        part.bytes = values[CCT_M_PAGEABLE_BYTES];
    }
    if (part.count > 0)
        suspect_path(inquiry, part);
}

static void examine_launch(struct inquiry *inquiry, struct suspect part, const int64_t *values)
{
    double kernel_ns = mean(values[CCT_M_KERNEL_NS], values[CCT_M_TIMED_OPERATIONS]);
    double share = mean(values[CCT_M_CHAINED_LAUNCHES], values[CCT_M_LAUNCHES]);
    if (kernel_ns <= 0 || kernel_ns > TINY_KERNEL_NS || share <= 0 || share > 1)
        return;
    part.rule = RULE_TINY_KERNELS;
    part.count = values[CCT_M_CHAINED_LAUNCHES];
    part.ns = own_time(part.count, nearest_value((double)values[CCT_M_API_NS] * share), 0);
    part.device_ns = nearest_value(kernel_ns * (double)part.count);
    suspect_path(inquiry, part);
}

/* A wait costs little beside a long kernel. Without device times, the wait tells its length. */
static void examine_wait(struct inquiry *inquiry, struct suspect part, const int64_t *values)
{
    part.rule = RULE_WAITS;
    part.count = values[CCT_M_SYNCS];
    part.ns = own_time(part.count, values[CCT_M_SYNC_NS], 0);
    double kernel_ns = mean(inquiry->kernel_ns[part.related], inquiry->timed[part.related]);
    if ((kernel_ns > 0 ? kernel_ns : mean(values[CCT_M_SYNC_NS], part.count)) <= AWAITED_KERNEL_NS)
        suspect_path(inquiry, part);
}

static void examine_leaves(struct inquiry *inquiry)
{
    const uint32_t *leaf_nodes = inquiry->tree->leaf_nodes;
    for (uint32_t i = 1; i < inquiry->run->leaves.count; i++) {
        const struct run_leaf *leaf = &inquiry->run->leaves.at[i];
        struct suspect part = {.node = leaf_nodes[i],
                               .processes = leaf->processes,
                               .related = leaf_nodes[leaf->source]};
        int64_t values[CCT_METRIC_COUNT];
        if (!part.node)
            continue;
        run_leaf_metrics(inquiry->run, i, values);
        if (values[CCT_M_COPIES])
            examine_copy(inquiry, part, leaf, values);
        else if (values[CCT_M_CHAINED_LAUNCHES])
            examine_launch(inquiry, part, values);
        else if (values[CCT_M_SYNCS] && part.related)
            examine_wait(inquiry, part, values);
    }
}

/* What a process holds before its end is no leak. Nor is a cache, or a block that goes with its
 * pool. */
static bool examine_memory(struct inquiry *inquiry)
{
    struct memory memory;
    bool built = memory_build(&memory, inquiry->run, inquiry->tree);
    for (uint32_t i = 1; built && i < memory.allocations.count; i++) {
        const struct allocation_path *held = &memory.allocations.at[i];
        struct suspect part = {RULE_CHURN,
                               held->node,
                               .processes = held->processes,
                               .ns = held->ns,
                               .count = held->reallocs,
                               .bytes = held->bytes};
        if (held->reallocs > 0)
            suspect_path(inquiry, part);
        part.rule = RULE_LEAK;
        part.count = held->allocs;
        part.bytes = UNCACHED_BYTES(held);
        part.processes = 1;
        if (part.bytes > 0 && inquiry->run->unfinished == 0 &&
            memory.pools.at[held->pool].kind != POOL_BLOCKS)
            suspect_path(inquiry, part);
    }
    memory_free(&memory);
    return built;
}

static bool has_several_ranks(const struct run *run)
{
    const struct run_process *processes = run->process_list.at;
    bool differ = false;
    for (uint32_t i = 1; i < run->process_list.count; i++) {
        if (processes[i].rank == CCT_NO_RANK)
            return false;
        differ |= processes[i].rank != processes[1].rank;
    }
    return differ;
}

static bool is_uneven(const struct spread *spread)
{
    return 100 * spread_imbalance(spread) >= IMBALANCE_PERCENT;
}

/* Times alone differ by chance, so a short one needs a difference in the counts to back it. */
static bool examine_ranks(struct inquiry *inquiry, struct cct_error *error)
{
    struct run *run = inquiry->run;
    const struct tree *tree = inquiry->tree;
    struct ranks times;
    struct ranks counts = {0};
    bool built = ranks_build(
        &times, run, tree, run_total(run, CCT_M_DEVICE_NS) ? CCT_M_DEVICE_NS : CCT_M_API_NS, error);
    for (uint32_t node = 1; built && node < tree->nodes.count; node++) {
        const struct spread *spread = &times.spreads[node];
        double excess = (double)spread->max - spread_mean(spread);
        bool is_call = tree->nodes.at[node].kind >= NODE_API && tree_call_of(tree, node) == node;
        if (!is_call || !is_uneven(spread) ||
            100 * excess < IMBALANCE_SHARE_PERCENT * spread_mean(&times.spreads[0]))
            continue;
        bool is_long = excess >= IMBALANCE_NS;
        if (!is_long && !counts.spreads)
            built = ranks_build(&counts, run, tree, CCT_M_OPERATIONS, error);
        if (built && (is_long || (is_uneven(&counts.spreads[node]) &&
                                  counts.spreads[node].highest == spread->highest)))
            suspect_path(inquiry,
                         (struct suspect){RULE_IMBALANCE, node, .ns = nearest_value(excess),
                                          .device_ns = nearest_value(spread_mean(spread)),
                                          .rank = times.at[spread->highest].first->rank});
    }
    ranks_free(&times);
    ranks_free(&counts);
    return built;
}

static void gather_lines(struct inquiry *inquiry)
{
    const struct node *nodes = inquiry->tree->nodes.at;
    for (uint32_t i = 1; i < inquiry->paths.count; i++) {
        const struct suspect *path = &inquiry->paths.at[i];
        const struct node *call = &nodes[tree_call_of(inquiry->tree, path->node)];
        struct line key = {nodes[call->parent].name,
                           call->file,
                           call->line,
                           path->rule,
                           path->rank,
                           {.rule = path->rule, .rank = path->rank},
                           0};
        uint32_t index = table_add(&inquiry->lines.table, &key);
        struct line *line = &inquiry->lines.at[index];
        add_up(&line->suspect, path);
        if (line->suspect.paths++ == 0 || path->ns > line->hottest_ns) {
            line->hottest_ns = path->ns;
            line->suspect.node = path->node;
            line->suspect.related = path->related;
        }
    }
}

/* A leak is a matter of bytes, and so is never minor. */
static void judge_lines(struct advice *advice, const struct inquiry *inquiry)
{
    struct run *run = inquiry->run;
    int64_t wall_ns = 0;
    for (uint32_t i = 1; i < run->process_list.count; i++)
        add_ns(&wall_ns, run->process_list.at[i].time.recorded_ns);
    for (uint32_t i = 1; i < inquiry->lines.count; i++) {
        const struct suspect *suspect = &inquiry->lines.at[i].suspect;
        if (!rule_is_broken(suspect))
            continue;
        struct finding finding = rule_finding(&run->strings, inquiry->tree, suspect);
        /* An imbalance's stake is one rank's, and holds up the whole run. */
        finding.is_minor = suspect->rule != RULE_LEAK &&
                           !is_percent_of(finding.ns, MINOR_PERCENT_OF_WALL,
                                          suspect->rule == RULE_IMBALANCE ? run->wall.ns : wall_ns);
        table_add(&advice->table, &finding);
    }
}

/* The ranges of the leaf with the most operations at or below a node. */
struct node_ranges {
    int64_t operations;
    uint32_t ranges;
    bool has_others;
};

static void add_ranges(struct node_ranges *known, struct node_ranges more)
{
    if (more.operations <= 0)
        return;
    bool has_others =
        known->has_others || more.has_others || (known->operations && known->ranges != more.ranges);
    *known = more.operations > known->operations ? more : *known;
    known->has_others = has_others;
}

static bool find_ranges(struct advice *advice, const struct tree *tree)
{
    const struct run *run = tree->run;
    struct node_ranges *nodes = calloc(tree->nodes.count, sizeof *nodes);
    int64_t *operations = nodes ? run_leaf_values(run, CCT_M_OPERATIONS) : NULL;
    for (uint32_t i = 1; operations && i < run->leaves.count; i++)
        add_ranges(&nodes[tree->leaf_nodes[i]],
                   (struct node_ranges){operations[i],
                                        run->ranges.at[run->leaves.at[i].ranges].shown, false});
    for (uint32_t i = tree->nodes.count - 1; operations && i > 0; i--)
        add_ranges(&nodes[tree->nodes.at[i].parent], nodes[i]);
    for (uint32_t i = 1; operations && i < advice->count; i++) {
        advice->at[i].ranges = nodes[advice->at[i].node].ranges;
        advice->at[i].has_other_ranges = nodes[advice->at[i].node].has_others;
    }
    bool found = operations != NULL;
    free(nodes);
    free(operations);
    return found;
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    int order = COMPARE(b->ns, a->ns);
    return order ? order : COMPARE(a->node, b->node);
}

bool advice_build(struct advice *advice, struct run *run, const struct tree *tree,
                  struct cct_error *error)
{
    struct inquiry inquiry = {run, tree, tree_exclusive(tree, CCT_M_KERNEL_NS),
                              .timed = tree_exclusive(tree, CCT_M_TIMED_OPERATIONS)};
    cct_fail(error, "out of memory");
    bool built = LIST_INIT(*advice) && inquiry.kernel_ns && inquiry.timed &&
                 TABLE_INIT(inquiry.paths, node) && TABLE_INIT(inquiry.lines, rank) &&
                 examine_memory(&inquiry) &&
                 (!has_several_ranks(run) || examine_ranks(&inquiry, error));
    if (built) {
        examine_leaves(&inquiry);
        gather_lines(&inquiry);
        judge_lines(advice, &inquiry);
        built = find_ranges(advice, tree) && idle_advise(&advice->table, run, tree) &&
                !inquiry.paths.table.failed && !inquiry.lines.table.failed && !advice->table.failed;
        qsort(advice->at + 1, advice->count - 1, sizeof *advice->at, compare_findings);
    }
    free(inquiry.kernel_ns);
    free(inquiry.timed);
    table_free(&inquiry.paths.table);
    table_free(&inquiry.lines.table);
    return built;
}
