/* Nodes are streamed, one to a line, and name their parents: nesting would pass parsers' limits. */
#include "lib/cli/report/common/tree_json.h"

#include "lib/analysis/tree/creations.h"
#include "lib/cli/report/common/value_matrix.h"
#include "lib/export/common/json.h"

#include <stdlib.h>

static json_t *json_of_range(const struct run_range *range)
{
    static const char *const types[] = {[CCT_PUSHED_RANGE] = "push_pop",
                                        [CCT_STARTED_RANGE] = "start_end",
                                        [CCT_RANGE_MARK] = "mark"};
    return json_pack("{ss ss ss}", "domain", range->domain, "name", range->name, "type",
                     types[range->kind]);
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

/* For each node, NULL or a list of the sorts of memory at it. */
static json_t **json_of_memory(const struct tree *tree)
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

static json_t *json_of_creations(struct creation_places places)
{
    json_t *list = places.count ? json_array() : NULL;
    for (const struct run_thread_function *at = places.at; places.count--; at++)
        json_array_append_new(list,
                              json_pack("{ss ss* so*}", "function", at->creator, "file", at->file,
                                        "line", json_integer_if(at->file, at->line)));
    return list;
}

static int64_t *node_values(const void *tree, uint32_t metric)
{
    return tree_inclusive(tree, metric);
}

static json_t *node_object(const struct tree *tree, const struct value_matrix *matrix, uint32_t id,
                           json_t *memory)
{
    const struct node *node = &tree->nodes.at[id];
    return json_pack(
        "{sI sI ss ss ss* ss* so* so* sO* so* so}", "id", (json_int_t)id, "parent",
        (json_int_t)node->parent, "name", node->name, "kind", node_kind_name(node->kind), "module",
        node->module, "file", node->file, "line", json_integer_if(node->file, node->line), "range",
        node->kind == NODE_RANGE ? json_of_range(&tree->run->ranges.at[node->line]) : NULL,
        "memory", memory, "thread_created_at", json_of_creations(creations_at(tree, id)), "metrics",
        matrix_json(matrix, id));
}

bool json_tree_with(const struct report *report, node_extender *extend, const void *data)
{
    const struct tree *tree = report->tree;
    struct value_matrix matrix;
    struct tree_links *links = matrix_fill(&matrix, tree->run, node_values, tree)
                                   ? tree_order(tree, matrix.by_metric[report->metric], NULL)
                                   : NULL;
    json_t **memory = links ? json_of_memory(tree) : NULL;
    bool written = memory != NULL;
    fputs("\"nodes\": [", stdout);
    for (uint32_t last = 0, node; written && (node = tree_next(tree, links, last)); last = node) {
        json_t *object = node_object(tree, &matrix, node, memory[node]);
        written = json_print(last ? ",\n" : "\n", extend ? extend(object, node, data) : object, 0);
    }
    fputs("\n]", stdout);
    for (uint32_t node = 0; memory && node < tree->nodes.count; node++)
        json_decref(memory[node]);
    free(memory);
    free(links);
    matrix_free(&matrix);
    return written;
}

bool json_tree(const struct report *report)
{
    return json_tree_with(report, NULL, NULL);
}
