/* A sample's call paths as lines: a tree or a flat list, sorted, with some branches closed. */
#ifndef CLI_TOP_HOTSPOTS_H
#define CLI_TOP_HOTSPOTS_H

#include "lib/cli/reading/fold_options.h"
#include "lib/cli/top/sampler.h"

struct hotspot_line {
    uint32_t node;
    /* A chain of only children stays at one depth, and its first line starts the branch. */
    uint32_t depth;
    bool starts_branch;
    bool has_children;
    bool is_closed;
};

/* Start with the first four set and the rest zeroed. */
struct hotspots {
    const struct sampler *sampler;
    struct fold_options fold;
    enum column order;
    bool is_flat;

    /* Totals in place of rates. */
    bool shows_totals;
    struct tree tree;
    struct string_pool labels;
    /* What the tree was made from. */
    uint32_t runs;
    uint32_t leaves;
    bool was_flat;
    /* For each node: a hash of its path, which outlasts the tree, and its inclusive values. */
    uint64_t *identities;
    struct sampled_values *values;
    TABLE_OF(struct branch {
        uint64_t identity;
        bool is_closed;
    })
    branches;
    TABLE_OF(struct hotspot_line) lines;
};

/* After a sample, or a change of any setting. False when memory is short. */
bool hotspots_update(struct hotspots *hotspots);
void hotspots_free(struct hotspots *hotspots);

void hotspots_set_closed(struct hotspots *hotspots, uint32_t node, bool is_closed);
void hotspots_open_all(struct hotspots *hotspots);

/* A level or a total as it is; otherwise its growth since the sample before. */
int64_t hotspots_value(const struct hotspots *hotspots, uint32_t node, enum column column);

#endif
