/* Every item carries its whole call path, so that it can be read without the tree. */
#include "lib/export/common/findings_json.h"

#include "lib/analysis/tree/fold.h"
#include "lib/analysis/views/advice.h"
#include "lib/analysis/views/memory.h"
#include "lib/analysis/views/transfers.h"
#include "lib/export/common/json.h"

static bool has_room(const json_t *list, uint32_t limit)
{
    return list && (limit == 0 || json_array_size(list) < limit);
}

static json_t *frame_around(const struct tree *tree, const struct node *callee)
{
    return json_pack("{ss? ss* so*}", "function", tree->nodes.at[callee->parent].name, "file",
                     callee->file, "line", json_integer_if(callee->file, callee->line));
}

/* The innermost `depth` frames around `callee`, the outermost first. */
static json_t *path_to(const struct tree *tree, const struct node *callee, uint32_t depth)
{
    json_t *path = json_array();
    for (; callee->parent && has_room(path, depth); callee = &tree->nodes.at[callee->parent]) {
        if (json_array_insert_new(path, 0, frame_around(tree, callee)) != 0) {
            json_decref(path);
            return NULL;
        }
    }
    return path;
}

json_t *json_of_place(const struct findings_request *request, uint32_t node)
{
    const struct tree *tree = request->folded;
    const struct node *nodes = tree->nodes.at;
    const struct node *call = &nodes[tree_call_of(tree, node)];
    return json_with_members(frame_around(tree, call),
                             json_pack("{ss ss* sI so}", "call", call->name, "kernel",
                                       nodes[node].kind == NODE_KERNEL ? nodes[node].name : NULL,
                                       "node", (json_int_t)node, "path",
                                       path_to(tree, call, request->depth)));
}

/* NULL if the run has no ranges. */
static json_t *parts_by_range(const struct findings_request *request, const struct memory *memory,
                              const struct allocation_path *allocation)
{
    json_t *list = allocation->next_part ? json_array() : NULL;
    for (uint32_t at = allocation->next_part; at && has_room(list, request->items);
         at = memory->by_range.at[at].next_part) {
        const struct allocation_path *part = &memory->by_range.at[at];
        list = json_with_item(
            list, json_pack("{so sI sI sI sI}", "ranges", json_of_ranges(request->run, part->range),
                            "peak_bytes", (json_int_t)part->peak_bytes, "live_bytes",
                            (json_int_t)part->live_bytes, "allocs", (json_int_t)part->allocs,
                            "alloc_bytes", (json_int_t)part->bytes));
    }
    return list;
}

static const char *label_if_any(const char *label)
{
    return label[0] ? label : NULL;
}

static json_t *allocation_object(const struct findings_request *request,
                                 const struct memory *memory,
                                 const struct allocation_path *allocation)
{
    return json_pack("{ss* sI sI so* sI sI sI sI so* so}", "label", label_if_any(allocation->label),
                     "peak_bytes", (json_int_t)allocation->peak_bytes, "live_bytes",
                     (json_int_t)allocation->live_bytes, "cached_bytes",
                     json_integer_if(allocation->cached_bytes, allocation->cached_bytes), "allocs",
                     (json_int_t)allocation->allocs, "alloc_bytes", (json_int_t)allocation->bytes,
                     "reallocs", (json_int_t)allocation->reallocs, "ns", (json_int_t)allocation->ns,
                     "by_range", parts_by_range(request, memory, allocation), "place",
                     json_of_place(request, allocation->node));
}

/* Past the limit, as many again may be kept for what they leak or churn. */
static json_t *allocation_list(const struct findings_request *request, const struct memory *memory,
                               uint32_t *next)
{
    json_t *list = json_array();
    uint32_t pool = memory->allocations.at[*next].pool;
    for (; *next < memory->allocations.count && memory->allocations.at[*next].pool == pool;
         ++*next) {
        const struct allocation_path *allocation = &memory->allocations.at[*next];
        if (has_room(list,
                     request->items * (allocation->live_bytes || allocation->reallocs ? 2 : 1)))
            list = json_with_item(list, allocation_object(request, memory, allocation));
    }
    return list;
}

static json_t *pool_list(const struct findings_request *request, const struct memory *memory)
{
    static const char *const kinds[] = {
        [POOL_DEVICE] = "device", [POOL_PINNED] = "pinned", [POOL_BLOCKS] = "suballocated"};
    json_t *list = json_array();
    for (uint32_t next = 1; next < memory->allocations.count;) {
        const struct pool *pool = &memory->pools.at[memory->allocations.at[next].pool];
        if (pool->is_minor && request->items) {
            next++;
            continue;
        }
        json_t *item = json_pack("{ss ss sI sI so* so}", "name", pool->name, "kind",
                                 kinds[pool->kind], "peak_bytes", (json_int_t)pool->peak_bytes,
                                 "live_bytes", (json_int_t)pool->live_bytes, "cached_bytes",
                                 json_integer_if(pool->cached_bytes, pool->cached_bytes),
                                 "allocations", allocation_list(request, memory, &next));
        list = json_with_item(list, json_with_device(item, request->run, pool->device));
    }
    return list;
}

static json_t *failure_list(const struct findings_request *request, const struct memory *memory)
{
    json_t *list = json_array();
    for (uint32_t i = 1; i < memory->failures.count && has_room(list, request->items); i++) {
        const struct failure *failure = &memory->failures.at[i];
        json_t *item =
            json_pack("{sI sI so* so}", "count", (json_int_t)failure->count, "bytes",
                      (json_int_t)failure->largest_bytes, "ranges",
                      failure->range ? json_of_ranges(request->run, failure->range) : NULL, "place",
                      json_of_place(request, failure->node));
        list = json_with_item(list, json_with_device(item, request->run, failure->device));
    }
    return list;
}

static json_t *transfer_list(const struct findings_request *request,
                             const struct transfers *transfers)
{
    json_t *list = json_array();
    for (uint32_t i = 1; i < transfers->count && has_room(list, request->items); i++) {
        const struct transfer *transfer = &transfers->at[i];
        list = json_with_item(
            list,
            json_pack("{ss* ss* ss ss sI sI sI so so}", "label", label_if_any(transfer->label),
                      "allocation_label", label_if_any(transfer->allocation_label), "text",
                      transfer_sentence(&request->run->strings, request->folded, transfer), "kind",
                      transfer_kind_name(transfer->kind), "count", (json_int_t)transfer->count,
                      "bytes", (json_int_t)transfer->bytes, "ns", (json_int_t)transfer->ns,
                      "allocation", json_of_place(request, transfer->allocation), "place",
                      json_of_place(request, transfer->node)));
    }
    return list;
}

/* NULL unless the request's limit leaves some out. */
static json_t *omitted_devices(const struct findings_request *request, const struct memory *memory)
{
    json_int_t count = 0;
    for (uint32_t i = 1; request->items && i < memory->pools.count; i++)
        count += memory->pools.at[i].is_minor;
    return count ? json_integer(count) : NULL;
}

json_t *json_of_memory_view(const struct findings_request *request, struct cct_error *error)
{
    struct memory memory;
    struct transfers transfers = {0};
    json_t *view = NULL;
    cct_fail(error, "out of memory");
    if (memory_build(&memory, request->run, request->folded) &&
        transfers_build(&transfers, request->folded))
        view =
            json_pack("{so so so so*}", "failed", failure_list(request, &memory), "memory",
                      pool_list(request, &memory), "transfers", transfer_list(request, &transfers),
                      "omitted_devices", omitted_devices(request, &memory));
    memory_free(&memory);
    table_free(&transfers.table);
    return view;
}

json_t *json_of_advice(const struct findings_request *request, struct cct_error *error)
{
    struct advice advice;
    json_t *list =
        advice_build(&advice, request->run, request->folded, error) ? json_array() : NULL;
    for (uint32_t i = 1; i < advice.count && has_room(list, request->items); i++) {
        const struct finding *finding = &advice.at[i];
        if (finding->is_minor && request->items)
            continue;
        list = json_with_item(
            list,
            json_pack("{ss ss sI ss ss sI sI sI sb so so*}", "rule", finding->rule, "title",
                      finding->title, "ns", (json_int_t)finding->ns, "evidence", finding->evidence,
                      "remedy", finding->remedy, "count", (json_int_t)finding->count, "bytes",
                      (json_int_t)finding->bytes, "paths", (json_int_t)finding->paths, "minor",
                      finding->is_minor, "ranges", json_of_ranges(request->run, finding->ranges),
                      "place", finding->node ? json_of_place(request, finding->node) : NULL));
    }
    table_free(&advice.table);
    return json_pack("{so}", "findings", list);
}
