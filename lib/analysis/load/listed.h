/* Loads the listed profiles that count, in steps of the caller's choice. */
#ifndef ANALYSIS_LOAD_LISTED_H
#define ANALYSIS_LOAD_LISTED_H

#include "lib/analysis/merge/merge.h"
#include "lib/common/directory/run_members.h"

struct listed_profile {
    size_t index;
    struct cct_place place;
    struct cct_profile *profile;
};

/* False, with the cause, skips the file. */
typedef bool loading_step(void *data, const struct listed_profile *listed, struct cct_error *error);

struct load_steps {
    /* Unless NULL, fills the profile in place of cct_profile_open. Several may run at once. */
    loading_step *open;
    /* Unless NULL, does what needs no run, for several profiles at once. */
    loading_step *prepare;
    /* Merges one profile at a time, in their order. To keep it, copy it and leave it zeroed. */
    loading_step *take;
    void *data;
    /* Starts no threads. */
    bool is_serial;
};

/* Whether it counts, and has a rank that the run's options name. */
bool run_selects(const struct run *run, const struct run_member *member);

/*
 * For a run that run_init has made. A damaged file is only a warning. Surveyed profiles need a step
 * that opens them, and their stored names are for the caller to load.
 */
bool run_load_listed(struct run *run, const struct listing *listing, const struct load_steps *steps,
                     struct cct_error *error);

#endif
