/* Chooses which lines of a tree to show, so that the hottest paths fit a screen. */
#ifndef CLI_REPORT_COMMON_OUTLINE_H
#define CLI_REPORT_COMMON_OUTLINE_H

#include "lib/analysis/tree/tree.h"

enum line_kind {
    LINE_NODE,
    /* Stands for `repeats` frames in the middle of a long chain. */
    LINE_SKIPPED,
    /* Stands for `repeats` colder siblings, of which `node` is the first. */
    LINE_FOLDED,
};

/* A chain of only children stays at one depth; the first line of each chain `opens` a branch. */
struct outline_line {
    enum line_kind kind;
    uint32_t node;
    uint32_t repeats;
    uint32_t depth;
    bool opens;
    bool is_last_branch;
};

struct outline {
    const struct tree *tree;
    int64_t *values;
    int64_t *operations;
    struct tree_links *links;
    TABLE_OF(struct outline_line) lines;
    /* The nodes that the lines may show, or NULL for all of them, with nothing folded. */
    bool *chosen;
};

/* Free the outline whether or not this succeeds. `max_lines` is 0 for no limit. */
bool outline_build(struct outline *outline, const struct tree *tree, uint32_t metric,
                   uint32_t max_lines);
void outline_free(struct outline *outline);

#endif
