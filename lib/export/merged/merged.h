/* Writes one profile that holds others whole, with their sums and the names of their frames. */
#ifndef EXPORT_MERGED_MERGED_H
#define EXPORT_MERGED_MERGED_H

#include "lib/analysis/load/listed.h"

/*
 * Loads the listed profiles into a run that run_init has made, and writes them to an empty file
 * that is open for reading too.
 */
bool merged_write(int fd, struct run *run, const struct listing *listing, struct cct_error *error);

/* The rest are the steps of that, for a merge whose profiles are read by several processes. */
struct merging {
    /* It gets every path of the members, to be named. Those with values come last, from the sums.
     */
    struct run *run;
    /* It gets their values, as a report would. */
    struct run sums;
    int fd;
    _Atomic uint64_t end;
    /* An errno. After the first, nothing more is written. */
    _Atomic int error;
};

/* End it whether or not this succeeds. */
bool merging_begin(struct merging *merging, struct run *run, int fd);
void merging_end(struct merging *merging);

/* Compresses a profile into the file, and returns its offset. Several threads may do so at once. */
uint64_t merging_write_member(struct merging *merging, struct cct_profile *profile);

/* Adds its paths and values to the two runs. If this fails, leave the member out. */
bool merging_add_member(struct merging *merging, const struct listed_profile *listed,
                        struct cct_error *error);

/* Adds its process to the run, for what is to be said of it. The profile may be its digest. */
void merging_note_process(struct merging *merging, const struct listed_profile *listed);

/* Names the paths, and writes all but the members. An offset of 0 is passed over. */
bool merging_finish(struct merging *merging, const uint64_t *offsets, size_t count,
                    struct cct_error *error);

#endif
