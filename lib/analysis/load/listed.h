/* Loads the listed profiles that count, in steps of the caller's choice. */
#ifndef ANALYSIS_LOAD_LISTED_H
#define ANALYSIS_LOAD_LISTED_H

#include "lib/analysis/merge/merge.h"
#include "lib/common/directory/listing.h"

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

/* For a run that run_init has made. A damaged file is only a warning. */
bool run_load_listed(struct run *run, const struct listing *listing, const struct load_steps *steps,
                     struct cct_error *error);

#endif
