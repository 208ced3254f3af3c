/* The part of a merge that turns a row's attributes into its leaf. Private to merge.c. */
#ifndef ANALYSIS_MERGE_ATTRIBUTES_H
#define ANALYSIS_MERGE_ATTRIBUTES_H

#include "lib/analysis/run.h"

/* All that a set of attributes says. Ranges and devices are numbered as in struct run_leaf. */
struct facet {
    uint64_t graph_node;
    uint32_t ranges;
    uint32_t device;
    uint32_t traits;
    uint32_t memory;
    uint32_t depth;
};

/* Each array is indexed as the profile indexes that table. */
struct merge {
    struct run *run;
    const struct cct_profile *profile;
    uint32_t *metrics;
    uint32_t *modules;
    uint32_t *contexts;
    cct_handle *parents;
    struct facet *facets;
    struct run_leaf *operations;
    int64_t awaiting_time;
};

static inline const char *text_at(const struct merge *merge, cct_string string)
{
    return names_text(&merge->run->names, merge->profile->strings + string);
}

/* Fills `facets`. */
void merge_attributes(struct merge *merge);

/* These need the facets, and the first needs the contexts and the operations too. */
uint32_t merge_leaf(struct merge *merge, const struct cct_row *row);
void merge_device_peaks(struct merge *merge);

#endif
