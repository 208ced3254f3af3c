/* Ways to load a run. Free it whether or not they succeed. A damaged file is only a warning. */
#ifndef ANALYSIS_LOAD_H
#define ANALYSIS_LOAD_H

#include "cct/listing.h"
#include "lib/analysis/merge.h"

/* `path` is a run's directory or one of its files. `options` may be NULL. */
bool run_load(struct run *run, const char *path, const struct run_options *options,
              struct cct_error *error);

struct listed_profile {
    size_t index;
    struct cct_place place;
    struct cct_profile *profile;
};

struct loader {
    /* Merges one profile. To keep it, copy it and leave it zeroed. */
    bool (*take)(void *data, const struct listed_profile *listed, struct cct_error *error);
    void *data;
    bool keeps_mapping;
    /* Unless NULL, sees each profile before that, on any thread. */
    void (*prepare)(void *data, size_t index, const struct cct_profile *profile);
};

/* The same for a run that run_init has made, and files from any number of paths. */
bool run_load_listed(struct run *run, const struct cct_listing *listing,
                     const struct loader *loader, struct cct_error *error);

#endif
