/* Folded stacks: function names joined by semicolons, a space, and the path's own value. */
#include "lib/export/export.h"

#include <inttypes.h>
#include <stdlib.h>

bool export_folded(FILE *out, const struct export_request *request)
{
    struct tree tree;
    bool merged = tree_without_lines(&tree, request->tree);
    int64_t *values = merged ? tree_exclusive(&tree, request->metric) : NULL;
    for (uint32_t node = 1; values && node < tree.nodes.count; node++) {
        if (shown_value(values[node]) == 0)
            continue;
        tree_write_path(out, &tree, node, false);
        fprintf(out, " %" PRId64 "\n", values[node]);
    }
    bool written = values != NULL;
    free(values);
    tree_free(&tree);
    return written;
}
