/* Folded stacks: function names joined by semicolons, a space, and the path's own value. */
#include "lib/export/export.h"

#include <inttypes.h>
#include <stdlib.h>

static bool write_folded(FILE *out, const struct export_request *request, struct cct_error *error)
{
    struct run *run = request->run;
    uint32_t metric = request->metric ? request->metric : CCT_M_LAUNCHES;
    if (run_total(run, metric) == 0)
        run_warn(run, names_format(&run->names,
                                   "%s is 0 throughout this run; choose another with --metric",
                                   run->metrics.at[metric].name));
    struct tree tree;
    bool merged = tree_without_lines(&tree, request->tree);
    int64_t *values = merged ? tree_exclusive(&tree, metric) : NULL;
    for (uint32_t node = 1; values && node < tree.nodes.count; node++) {
        if (shown_value(values[node]) == 0)
            continue;
        tree_write_path(out, &tree, node, false);
        fprintf(out, " %" PRId64 "\n", values[node]);
    }
    bool written = values != NULL;
    free(values);
    tree_free(&tree);
    return written || cct_fail(error, "out of memory");
}

/* The format has no comments, so only its placeholders mark it. */
const struct exporter folded_exporter = {
    .name = "folded",
    .summary = "a line for each path, for flame graphs; by default launches",
    .signature = ";<gpu ",
    .write = write_folded,
};
