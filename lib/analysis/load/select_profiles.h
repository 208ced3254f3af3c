/* Decides from their headers which of the listed profiles a run is made of. */
#ifndef ANALYSIS_LOAD_SELECT_PROFILES_H
#define ANALYSIS_LOAD_SELECT_PROFILES_H

#include "lib/analysis/run/run.h"
#include "lib/common/directory/run_members.h"

struct chosen {
    /* Indexes into the listing, from record 1. */
    TABLE_OF(size_t);
};

/* Those that count, and have a rank that the run's options name. Free the result either way. */
bool choose_profiles(struct chosen *chosen, const struct run *run, const struct run_member *entries,
                     size_t count, struct cct_error *error);

#endif
