/* As in the kernels view, a first launch that stands out is left out of its kernel's figures. */
#include "lib/export/html/kernels.h"

#include "lib/analysis/run/kernel_times.h"
#include "lib/analysis/run/kernels.h"
#include "lib/analysis/tree/groups.h"
#include "lib/export/common/json.h"
#include "lib/export/common/kernel_json.h"

#include <stdlib.h>

enum {
    LISTED_SHAPES = 3
};

/* Each array has an item for each kernel. */
struct kernel_table {
    struct groups groups;
    int64_t *ns;
    int64_t *launches;
    int64_t *timed;
    int64_t *max_ns;
    /* The end of its hottest path. */
    uint32_t *nodes;
};

static json_t *json_of_shapes(const struct run *run, const char *kernel)
{
    struct kernel_details details = kernels_find(run, kernel);
    json_t *list = json_array();
    for (uint32_t i = 0; i < details.configuration_count && i < LISTED_SHAPES; i++)
        list = json_with_item(list, json_of_configuration(&details.configurations[i]));
    return json_pack("{sI so}", "count", (json_int_t)details.configuration_count, "listed", list);
}

/* Histograms are of the whole run, so they say nothing of a kernel that is partly out of focus. */
static struct kernel_times times_of(const struct kernel_table *table, uint32_t row)
{
    struct kernel_times times =
        kernel_times_of(table->groups.tree->run, table->groups.at[row].name);
    return times.all.launches <= table->timed[row] ? times : (struct kernel_times){0};
}

static void set_slow_starts_apart(struct kernel_table *table)
{
    for (uint32_t row = 1; row < table->groups.count; row++) {
        struct kernel_times times = times_of(table, row);
        if (times.slow_first_launches == 0)
            continue;
        table->ns[row] = times.steady.ns;
        table->max_ns[row] = times.steady.max_ns;
        table->launches[row] =
            (int64_t)((uint64_t)table->launches[row] - (uint64_t)times.slow_first_launches);
    }
}

static bool find_hottest_paths(struct kernel_table *table)
{
    const struct tree *tree = table->groups.tree;
    int64_t *ns = tree_inclusive(tree, CCT_M_KERNEL_NS);
    for (uint32_t node = 1; ns && node < tree->nodes.count; node++) {
        uint32_t *hottest = &table->nodes[table->groups.members[node].group];
        if (!*hottest || ns[node] > ns[*hottest])
            *hottest = node;
    }
    free(ns);
    return ns != NULL;
}

static json_t *json_of_row(const struct findings_request *request, const struct kernel_table *table,
                           uint32_t row)
{
    const char *name = table->groups.at[row].name;
    struct kernel_times times = times_of(table, row);
    bool is_slow = times.slow_first_launches > 0;
    int64_t firsts = is_slow ? times.slow_first_launches : times.first_launches;
    int64_t first_ns = is_slow ? times.slow_first_ns : times.first_ns;
    return json_pack(
        "{ss sI sI sI sI sI sI sb so so}", "name", name, "ns", (json_int_t)table->ns[row],
        "launches", (json_int_t)table->launches[row], "median_ns",
        (json_int_t)times.steady.median_ns, "p99_ns", (json_int_t)times.steady.p99_ns, "max_ns",
        (json_int_t)shown_value(table->max_ns[row]), "first_ns",
        (json_int_t)(firsts > 0 ? first_ns / firsts : 0), "slow_first", is_slow, "shapes",
        json_of_shapes(request->run, name), "place", json_of_place(request, table->nodes[row]));
}

static json_t *json_of_rows(const struct findings_request *request, struct kernel_table *table)
{
    set_slow_starts_apart(table);
    uint32_t count = table->groups.count - 1;
    uint32_t *order = order_by_values(table->groups.count, table->ns, table->launches);
    json_t *list = order && find_hottest_paths(table) ? json_array() : NULL;
    for (uint32_t i = 0; list && i < count && i < request->items; i++)
        list = json_with_item(list, json_of_row(request, table, order[i]));
    free(order);
    return list;
}

json_t *json_of_kernel_table(const struct findings_request *request)
{
    struct kernel_table table = {0};
    if (groups_build(&table.groups, request->folded, BY_KERNEL)) {
        table.ns = groups_inclusive(&table.groups, CCT_M_KERNEL_NS);
        table.launches = groups_inclusive(&table.groups, CCT_M_LAUNCHES);
        table.timed = groups_inclusive(&table.groups, CCT_M_TIMED_OPERATIONS);
        table.max_ns = groups_inclusive(&table.groups, CCT_M_KERNEL_MAX_NS);
        table.nodes = calloc(table.groups.count, sizeof *table.nodes);
    }
    bool ready = table.ns && table.launches && table.timed && table.max_ns && table.nodes;
    json_t *list = ready ? json_of_rows(request, &table) : NULL;
    free(table.ns);
    free(table.launches);
    free(table.timed);
    free(table.max_ns);
    free(table.nodes);
    groups_free(&table.groups);
    return list;
}
