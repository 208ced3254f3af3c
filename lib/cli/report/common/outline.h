/* Chooses which lines of a tree to show, so that its large branches fit a screen. */
#ifndef CLI_REPORT_COMMON_OUTLINE_H
#define CLI_REPORT_COMMON_OUTLINE_H

#include "lib/cli/report/common/chain.h"

/* A branch of this share is never left out while any chain has a second line. */
#define LARGE_SHARE 0.05

struct outline {
    outline_lines lines;
    /* Something that `branches` has is not in the lines. */
    bool is_partial;
    /* How many failed calls lie on the paths that are shown to their ends. */
    int64_t shown_failures;
};

/*
 * `max_lines` is at least 2, and does not apply if all was asked of the branches. Free the outline
 * whether or not this succeeds.
 */
bool outline_build(struct outline *outline, const struct branches *branches, uint32_t max_lines);
void outline_free(struct outline *outline);

#endif
