/*
 * Each rank compresses its chosen profiles and adds them up. The members go straight to the root,
 * since passing them up the tree would only copy them again at each level.
 */
#ifndef MPI_MEMBERS_H
#define MPI_MEMBERS_H

#include "lib/export/merged/merged.h"
#include "lib/mpi/plan.h"

/* On the root, and indexed as its listing. */
struct members {
    struct merging *merging;
    const struct listing *listing;
    /* 0 for a profile that is not in the file. */
    uint64_t *offsets;
    struct member_note {
        /* Why it could not be read, or NULL. */
        const char *cause;
        bool has_damaged_timeline;
    } * notes;
};

/* For the other ranks, whose `merging` writes to a file in memory. */
void members_send(struct merging *merging, const struct share *share, const struct plan *plan);

/* For the root, which has set the first two fields. */
void members_collect(struct members *members, const struct plan *plan);

/* Once the root has all sums and names: says of each process what a serial merge would, and ends
 * the file. */
bool members_finish(struct members *members, struct cct_error *error);

void members_free(struct members *members);

#endif
