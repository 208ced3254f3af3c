/* Ways to load a run. Free it whether or not they succeed. A damaged file is only a warning. */
#ifndef ANALYSIS_LOAD_LOAD_H
#define ANALYSIS_LOAD_LOAD_H

#include "lib/analysis/merge/merge.h"
#include "lib/common/directory/listing.h"

/* `path` is a run's directory or one of its files. `options` may be NULL. */
bool run_load(struct run *run, const char *path, const struct run_options *options,
              struct cct_error *error);

struct listed_profile {
    size_t index;
    struct cct_place place;
    struct cct_profile *profile;
};

/* False, with the cause, skips the file. */
typedef bool loading_step(void *data, const struct listed_profile *listed, struct cct_error *error);

struct load_steps {
    /* Unless NULL, does what needs no run, for several profiles at once. */
    loading_step *prepare;
    /* Merges one profile at a time, in their order. To keep it, copy it and leave it zeroed. */
    loading_step *take;
    void *data;
    /* Starts no threads. */
    bool is_serial;
};

/* The same for a run that run_init has made, and files from any number of paths. */
bool run_load_listed(struct run *run, const struct listing *listing, const struct load_steps *steps,
                     struct cct_error *error);

#endif
