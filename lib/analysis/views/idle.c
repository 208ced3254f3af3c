/* Follows the paths on the two sides of each gap up to the function in which they part. */
#include "lib/analysis/views/idle.h"

#include "lib/analysis/run/utilisation.h"
#include "lib/analysis/run/wall_time.h"

#include <stdlib.h>
#include <sys/param.h>

struct time_budget time_budget_of(const struct run *run)
{
    struct time_budget budget = {0};
    if (!run_has_busy_time(run))
        return budget;
    for (uint32_t i = 1; i < run->process_list.count; i++) {
        const struct process_time *time = &run->process_list.at[i].time;
        add_ns(&budget.whole_ns, time->device_wall_ns);
        add_ns(&budget.busy_ns, time->busy_ns);
        add_ns(&budget.startup_ns, time->startup_ns);
        add_ns(&budget.startup_compile_ns, time->startup_compile_ns);
        add_ns(&budget.tail_ns, time->tail_ns);
    }
    int64_t idle_ns = bounded_ns(run_total(run, CCT_M_IDLE_NS));
    int64_t late_ns = MIN(bounded_ns(run_total(run, CCT_M_HOST_LATE_NS)), idle_ns);
    budget.compile_ns = MIN(bounded_ns(run_total(run, CCT_M_IDLE_COMPILE_NS)), late_ns);
    budget.host_late_ns = late_ns - budget.compile_ns;
    budget.queued_ns = idle_ns - late_ns;
    return budget;
}

/* The outermost call on the path. Below a graph's launch lie frames that ran long before. */
static uint32_t call_on_path(const struct node *nodes, uint32_t node)
{
    uint32_t call = node;
    for (; node; node = nodes[node].parent)
        call = nodes[node].kind >= NODE_STUB ? node : call;
    return call;
}

static bool is_backward(const struct node *nodes, uint32_t node)
{
    while (node && nodes[node].name != backward_marker)
        node = nodes[node].parent;
    return node != 0;
}

/* The child of the innermost function above, since a marker is no function. */
static uint32_t below_function(const struct node *nodes, uint32_t node)
{
    while (nodes[node].parent && !node_kind_is_frame(nodes[nodes[node].parent].kind))
        node = nodes[node].parent;
    return node;
}

static struct gap_side side_at(const struct node *nodes, uint32_t node, uint32_t end)
{
    const struct node *callee = &nodes[node];
    return (struct gap_side){nodes[callee->parent].name, callee->file,
                             callee->file ? NULL : callee->name, callee->file ? callee->line : 0,
                             is_backward(nodes, end)};
}

/* Moves both up until they have one parent. A parent's index is below its children's. */
static void climb_to_parting(const struct node *nodes, uint32_t *one, uint32_t *other)
{
    while (nodes[*one].parent != nodes[*other].parent) {
        uint32_t *deeper = nodes[*one].parent > nodes[*other].parent ? one : other;
        *deeper = nodes[*deeper].parent;
    }
    *one = below_function(nodes, *one);
    *other = below_function(nodes, *other);
}

static enum gap_relation relation_within(const struct gap_side *before,
                                         const struct gap_side *after)
{
    if (before->file != after->file || before->callee != after->callee || before->is_backward ||
        after->is_backward || before->line < after->line)
        return GAP_IN_FUNCTION;
    return before->line == after->line ? GAP_SAME_LINE : GAP_NEXT_PASS;
}

static struct idle_cause cause_between(const struct node *nodes, uint32_t before_node,
                                       uint32_t after_node, bool is_other_thread)
{
    struct idle_cause cause = {.before_node = before_node, .after_node = after_node};
    uint32_t before = below_function(nodes, call_on_path(nodes, before_node));
    uint32_t after = below_function(nodes, call_on_path(nodes, after_node));
    uint32_t before_parting = before;
    uint32_t after_parting = after;
    climb_to_parting(nodes, &before_parting, &after_parting);
    bool parts_in_function = !is_other_thread && nodes[after_parting].parent;
    cause.parting_node = parts_in_function ? after_parting : after;
    cause.after = side_at(nodes, cause.parting_node, after_node);
    if (!before_node) {
        cause.relation = GAP_NO_PREDECESSOR;
        return cause;
    }
    cause.before = side_at(nodes, parts_in_function ? before_parting : before, before_node);
    if (parts_in_function)
        cause.relation = relation_within(&cause.before, &cause.after);
    else if (is_other_thread && cause.before.function && cause.after.function)
        cause.relation = GAP_OTHER_THREAD;
    else
        cause.relation = GAP_NOTHING_SHARED;
    return cause;
}

static void add_leaf(struct idle *idle, const struct tree *tree, uint32_t index)
{
    const struct run_leaf *leaf = &tree->run->leaves.at[index];
    int64_t values[CCT_METRIC_COUNT];
    run_leaf_metrics(tree->run, index, values);
    int64_t compile_ns = bounded_ns(values[CCT_M_IDLE_COMPILE_NS]);
    int64_t ns = bounded_ns(values[CCT_M_IDLE_NS]) - compile_ns;
    if (ns <= 0 || !tree->leaf_nodes[index])
        return;
    struct idle_cause pair = cause_between(tree->nodes.at, tree->leaf_nodes[leaf->preceding],
                                           tree->leaf_nodes[index], leaf->follows_other_thread);
    uint32_t place = table_add(&idle->causes.table, &pair);
    struct idle_cause *cause = &idle->causes.at[place];
    add_ns(&cause->ns, ns);
    add_ns(&cause->host_late_ns, MIN(bounded_ns(values[CCT_M_HOST_LATE_NS]) - compile_ns, ns));
    add_ns(&cause->gaps, values[CCT_M_GAPS]);
    cause->pairs++;
    if (ns > cause->hottest_ns) {
        cause->hottest_ns = ns;
        cause->before_node = pair.before_node;
        cause->after_node = pair.after_node;
        cause->parting_node = pair.parting_node;
        cause->ranges = tree->run->ranges.at[leaf->ranges].shown;
    }
}

static bool find_compile_node(struct idle *idle, const struct tree *tree)
{
    int64_t *ns = tree_exclusive(tree, CCT_M_COMPILE_NS);
    if (!ns)
        return false;
    ns[0] = 0;
    for (uint32_t node = 1; node < tree->nodes.count; node++)
        idle->compile_node = ns[node] > ns[idle->compile_node] ? node : idle->compile_node;
    free(ns);
    return true;
}

static int compare_causes(const void *left, const void *right)
{
    const struct idle_cause *a = left;
    const struct idle_cause *b = right;
    int order = COMPARE(b->ns, a->ns);
    order = order ? order : COMPARE(a->after_node, b->after_node);
    return order ? order : COMPARE(a->before_node, b->before_node);
}

bool idle_build(struct idle *idle, const struct tree *tree)
{
    *idle = (struct idle){.budget = time_budget_of(tree->run)};
    if (!TABLE_INIT(idle->causes, relation))
        return false;
    for (uint32_t leaf = 1; idle->budget.whole_ns && leaf < tree->run->leaves.count; leaf++)
        add_leaf(idle, tree, leaf);
    qsort(idle->causes.at + 1, idle->causes.count - 1, sizeof *idle->causes.at, compare_causes);
    return !idle->causes.table.failed && find_compile_node(idle, tree);
}

void idle_free(struct idle *idle)
{
    table_free(&idle->causes.table);
}
