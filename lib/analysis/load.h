/* Ways to load a run. Free it whether or not they succeed. A damaged file is only a warning. */
#ifndef ANALYSIS_LOAD_H
#define ANALYSIS_LOAD_H

#include "cct/listing.h"
#include "lib/analysis/merge.h"

/* `path` is a run's directory or one of its files. `options` may be NULL. */
bool run_load(struct run *run, const char *path, const struct run_options *options,
              struct cct_error *error);

struct loader {
    /* Merges one profile. To keep it, copy it and leave it zeroed. */
    bool (*take)(void *data, struct cct_place place, struct cct_profile *profile,
                 struct cct_error *error);
    void *data;
    bool keeps_mapping;
};

/* What run_load takes each profile with; its data is the run. */
bool run_take(void *run, struct cct_place place, struct cct_profile *profile,
              struct cct_error *error);

bool run_load_with(struct run *run, const char *path, const struct run_options *options,
                   const struct loader *loader, struct cct_error *error);

/* The same for a run that run_init has made, and files from any number of paths. */
bool run_load_listed(struct run *run, const struct cct_listing *listing,
                     const struct loader *loader, struct cct_error *error);

#endif
