/* The files that one rank reads: all that only it can see, and a part of what others see too. */
#ifndef MPI_SHARE_H
#define MPI_SHARE_H

#include "lib/analysis/run/run.h"
#include "lib/common/directory/run_members.h"

/* A zeroed share can be freed. */
struct share {
    struct listing listing;
    /* One for each place, from index 1. */
    TABLE_OF(struct survey_entry) surveys;
};

/*
 * Every rank calls it, with paths of its own. It also loads the rank's part of the stored names.
 * False on all, after saying why, if one cannot read a path.
 */
bool share_find(struct share *share, struct run *run, char *const *paths);
void share_free(struct share *share);

/* The permissions that a file at `target` must not have, for this share and its names. */
mode_t share_privacy(const struct share *share, const struct run *run, const char *target);

#endif
