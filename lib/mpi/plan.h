/* The root learns of every rank's profiles, and decides as a serial merge does which count. */
#ifndef MPI_PLAN_H
#define MPI_PLAN_H

#include "lib/cli/merge/merge_output.h"
#include "lib/mpi/share.h"

/* A zeroed plan can be freed. */
struct plan {
    /* For each place of this rank's share: whether it is merged. */
    bool *is_chosen;
    /* Only the root has these. Its listing has all shares in turn, and each starts at `starts`. */
    TABLE_OF(struct survey_entry) surveys;
    size_t *starts;
};

/*
 * Every rank calls it. The root fills the output's listing, and begins its file. False on all,
 * after saying why, if there is nothing to merge or nowhere to write.
 */
bool plan_make(struct plan *plan, struct share *share, const struct run *run,
               struct merge_output *output);
void plan_free(struct plan *plan);

#endif
