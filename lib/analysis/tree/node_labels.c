/* A node is renamed where it lies, since readers of a live run hold on to its index. */
#include "lib/analysis/tree/node_labels.h"

#include "lib/analysis/run/namesakes.h"

void node_labels_note(struct node_labels *labels, uint32_t node, uint32_t function)
{
    while (labels->count <= node && !labels->table.failed)
        table_add(&labels->table, &(uint32_t){labels->count == node ? function : 0});
}

void node_labels_settle(const struct node_labels *labels, struct tree *tree, struct run *run)
{
    if (!namesakes_settle(run))
        return;
    for (uint32_t node = 1; node < labels->count; node++) {
        if (labels->at[node])
            tree->nodes.at[node].name = run->known.functions.at[labels->at[node]].label;
    }
    table_reindex(&tree->nodes.table);
}
