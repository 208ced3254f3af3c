/* Follows each copy's leaf to its two sites. */
#include "lib/analysis/views/transfers.h"

#include "lib/analysis/tree/fold.h"
#include "lib/analysis/util/human.h"

#include <stdlib.h>

#define LONGEST_OVERHEAD_NS 100e3

static const struct {
    const char *name;
    const char *one;
    const char *many;
} words[] = {
    [TRANSFER_UPLOAD] = {"upload", "upload", "uploads"},
    [TRANSFER_DOWNLOAD] = {"download", "download", "downloads"},
    [TRANSFER_READ] = {"read", "copy out of it", "copies out of it"},
    [TRANSFER_WRITE] = {"write", "copy into it", "copies into it"},
    [TRANSFER_MAP] = {"map", "map", "maps"},
};

int64_t own_time(int64_t calls, int64_t host_ns, int64_t device_ns)
{
    double most = (double)device_ns + (double)calls * LONGEST_OVERHEAD_NS;
    if (host_ns <= device_ns || calls < 0)
        return device_ns;
    return (double)host_ns <= most ? host_ns : nearest_value(most);
}

static enum transfer_kind kind_of(const int64_t *values, enum transfer_kind otherwise)
{
    if (values[CCT_M_MAPS])
        return TRANSFER_MAP;
    if (values[CCT_M_H2D_BYTES])
        return TRANSFER_UPLOAD;
    return values[CCT_M_D2H_BYTES] ? TRANSFER_DOWNLOAD : otherwise;
}

static void add(struct transfers *transfers, struct transfer key, const int64_t *values)
{
    int64_t count = wrapping_sum(values[CCT_M_COPIES], values[CCT_M_MAPS]);
    if (!key.allocation || count == 0)
        return;
    enum transfer_kind kind = kind_of(values, key.kind);
    key.is_on_host = kind == (key.kind == TRANSFER_READ ? TRANSFER_UPLOAD : TRANSFER_DOWNLOAD);
    key.kind = kind;
    uint32_t index = table_add(&transfers->table, &key);
    struct transfer *transfer = &transfers->at[index];
    combine_into(&transfer->count, CCT_SUM, count);
    combine_into(&transfer->bytes, CCT_SUM,
                 wrapping_sum(values[CCT_M_COPY_BYTES], values[CCT_M_MAP_BYTES]));
    combine_into(&transfer->ns, CCT_SUM,
                 own_time(count, values[CCT_M_API_NS], values[CCT_M_DEVICE_NS]));
}

static struct transfer transfer_of(const struct tree *tree, uint32_t leaf, enum transfer_kind kind)
{
    const struct run_leaf *leaves = tree->run->leaves.at;
    uint32_t site = kind == TRANSFER_READ ? leaves[leaf].source : leaves[leaf].target;
    return (struct transfer){tree->leaf_nodes[site], tree->leaf_nodes[leaf], kind,
                             .allocation_label = leaves[site].label, .label = leaves[leaf].label};
}

static int compare_transfers(const void *left, const void *right)
{
    const struct transfer *a = left;
    const struct transfer *b = right;
    int order = COMPARE(b->ns, a->ns);
    order = order ? order : COMPARE(a->node, b->node);
    return order ? order : COMPARE(a->allocation, b->allocation);
}

bool transfers_build(struct transfers *transfers, const struct tree *tree)
{
    const struct run *run = tree->run;
    if (!TABLE_INIT(*transfers, kind))
        return false;
    for (uint32_t i = 1; i < run->leaves.count; i++) {
        const struct run_leaf *leaf = &run->leaves.at[i];
        uint32_t node = tree->leaf_nodes[i];
        int64_t values[CCT_METRIC_COUNT];
        if (!node || (!leaf->source && !leaf->target))
            continue;
        run_leaf_metrics(run, i, values);
        add(transfers, transfer_of(tree, i, TRANSFER_READ), values);
        add(transfers, transfer_of(tree, i, TRANSFER_WRITE), values);
    }
    qsort(transfers->at + 1, transfers->count - 1, sizeof *transfers->at, compare_transfers);
    return !transfers->table.failed;
}

const char *transfer_kind_name(enum transfer_kind kind)
{
    return words[kind].name;
}

const char *quoted_label(struct string_pool *strings, const struct tree *tree, uint32_t allocation)
{
    const struct node *node = &tree->nodes.at[allocation];
    bool is_label = tree->nodes.at[node->parent].kind == NODE_PLACEHOLDER;
    return is_label ? pool_format(strings, " \"%s\"", node->name) : "";
}

const char *transfer_sentence(struct string_pool *strings, const struct tree *tree,
                              const struct transfer *transfer)
{
    const char *data = transfer->label == transfer->allocation_label ? "" : transfer->label;
    return pool_format(
        strings, "%sbuffer%s allocated at %s: %s %s from %s%s", transfer->is_on_host ? "host " : "",
        quoted_label(strings, tree, transfer->allocation),
        tree_place_of(strings, tree, transfer->allocation), human_count(transfer->count).text,
        transfer->count == 1 ? words[transfer->kind].one : words[transfer->kind].many,
        tree_place_of(strings, tree, transfer->node),
        data[0] ? pool_format(strings, " (%s)", data) : "");
}

const char *transfer_amounts(struct string_pool *strings, const struct transfer *transfer)
{
    const char *each =
        transfer->count > 1
            ? pool_format(strings, " in all, %s at a time,",
                          human_value(transfer->bytes / transfer->count, CCT_UNIT_BYTES).text)
            : "";
    return pool_format(strings, "%s %s%s in %s", human_value(transfer->bytes, CCT_UNIT_BYTES).text,
                       transfer->kind == TRANSFER_MAP ? "mapped" : "copied", each,
                       human_value(transfer->ns, CCT_UNIT_NANOSECONDS).text);
}
