/* Ranges, launch configurations, the function table, allocated memory, and ranks. */
#include "lib/cli/report/common/tree_json.h"

#include "lib/analysis/run/kernels.h"
#include "lib/export/common/json.h"

#include <stdlib.h>

json_t *json_of_range(const struct run_range *range)
{
    static const char *const types[] = {[CCT_PUSHED_RANGE] = "push_pop",
                                        [CCT_STARTED_RANGE] = "start_end",
                                        [CCT_RANGE_MARK] = "mark"};
    return json_pack("{ss ss ss}", "domain", range->domain, "name", range->name, "type",
                     types[range->kind]);
}

static json_t *number_if(bool present, int64_t value)
{
    return present ? json_integer(value) : NULL;
}

static json_t *extent_of(const uint32_t extent[3])
{
    return extent[0] ? json_pack("[III]", (json_int_t)extent[0], (json_int_t)extent[1],
                                 (json_int_t)extent[2])
                     : NULL;
}

static json_t *configuration_of(const struct run_configuration *launch)
{
    const struct cct_shape *shape = &launch->shape;
    bool timed = launch->timed > 0;
    return json_pack("{so* so* so* so* so* sI so* so* so* so*}", "module",
                     number_if(launch->module_id != NO_MODULE_ID, launch->module_id), "grid",
                     extent_of(shape->grid), "block", extent_of(shape->block), "registers",
                     number_if(shape->registers, shape->registers), "shared_bytes",
                     number_if(shape->registers, shape->shared_bytes), "launches",
                     (json_int_t)launch->launches, "kernel_ns", number_if(timed, launch->ns),
                     "min_ns", number_if(timed, launch->min_ns), "mean_ns",
                     number_if(timed, timed ? launch->ns / launch->timed : 0), "max_ns",
                     number_if(timed, launch->max_ns));
}

json_t *json_of_kernel(const struct run *run, const char *kernel)
{
    struct kernel_details details = kernels_find(run, kernel);
    json_t *configurations = json_array();
    json_t *functions = json_array();
    for (uint32_t i = 0; i < details.configuration_count; i++)
        json_array_append_new(configurations, configuration_of(&details.configurations[i]));
    for (uint32_t i = 0; i < details.function_count; i++) {
        const struct run_function *function = &details.functions[i];
        json_array_append_new(functions, json_pack("{sI sI sI sI}", "id", (json_int_t)function->id,
                                                   "context", (json_int_t)function->context_id,
                                                   "module", (json_int_t)function->module_id,
                                                   "index", (json_int_t)function->index));
    }
    return json_pack("{so so}", "configurations", configurations, "functions", functions);
}

/* `names` ends with NULL, and has one for each bit from the lowest. */
static json_t *bits_of(uint32_t bits, const char *const *names)
{
    json_t *list = json_array();
    for (; *names; names++, bits >>= 1U) {
        if (bits & 1U)
            json_array_append_new(list, json_string(*names));
    }
    return list;
}

static json_t *memory_of(uint32_t memory)
{
    static const char *const flags[] = {"module",      "managed", "host_mapped",
                                        "host_pinned", "peer",    "peer_atomic",
                                        "cg_runtime",  "cnp",     NULL};
    static const char *const permissions[] = {"read", "write", "atomic", NULL};
    static const char *const visibilities[16] = {NULL, "global", "host", "stream"};
    bool described = memory & CCT_MEMORY_DESCRIBED;
    return json_pack("{so so* ss*}", "flags", bits_of(memory, flags), "permissions",
                     described ? bits_of(memory >> CCT_PERMISSIONS_SHIFT, permissions) : NULL,
                     "visibility", visibilities[memory >> CCT_VISIBILITY_SHIFT & 0xFU]);
}

json_t **json_of_memory(const struct tree *tree)
{
    TABLE_OF(struct {
        uint32_t node;
        uint32_t memory;
    })
    seen;
    json_t **lists = TABLE_INIT(seen, memory) ? calloc(tree->nodes.count, sizeof(json_t *)) : NULL;
    for (uint32_t leaf = 1; lists && leaf < tree->run->leaves.count; leaf++) {
        uint32_t pair[] = {tree->leaf_nodes[leaf], tree->run->leaves.at[leaf].memory};
        if (!pair[1] || table_find(&seen.table, pair))
            continue;
        table_add(&seen.table, pair);
        json_t **list = &lists[pair[0]];
        *list = *list ? *list : json_array();
        json_array_append_new(*list, memory_of(pair[1]));
    }
    table_free(&seen.table);
    return lists;
}

static json_t *identity_of(const struct rank *rank)
{
    const struct run_process *process = rank->first;
    return json_pack("{so* ss sI}", "rank", number_if(process->rank != CCT_NO_RANK, process->rank),
                     "host", process->host, "pid", (json_int_t)process->pid);
}

static json_t *devices_of(const struct run *run, const struct ranks *ranks, const struct rank *rank)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < rank->device_count; i++) {
        const struct rank_device *used = &ranks->devices.at[rank->first_device + i];
        json_array_append_new(
            list, json_with_device(json_pack("{sI}", "ordinal", (json_int_t)used->ordinal), run,
                                   used->device));
    }
    return list;
}

json_t *json_of_ranks(const struct run *run, const struct ranks *ranks)
{
    json_t *list = json_array();
    for (uint32_t i = 1; i < ranks->count; i++) {
        json_t *item = identity_of(&ranks->at[i]);
        json_object_set_new(item, "threads", json_string(ranks->at[i].threads));
        json_object_set_new(item, "devices", devices_of(run, ranks, &ranks->at[i]));
        json_object_set_new(item, "value", json_integer(ranks->at[i].value));
        json_array_append_new(list, item);
    }
    return list;
}

json_t *json_of_spread(const struct ranks *ranks, uint32_t node)
{
    const struct spread *spread = &ranks->spreads[node];
    uint32_t outlier = spread_outlier(spread);
    return json_pack("{sI sf sI sf so*}", "min", (json_int_t)spread->min, "mean",
                     spread_mean(spread), "max", (json_int_t)spread->max, "imbalance",
                     spread_imbalance(spread), "outlier",
                     outlier ? identity_of(&ranks->at[outlier]) : NULL);
}
