/* Decides from their headers which of the listed profiles a run is made of. */
#ifndef ANALYSIS_CHOOSE_H
#define ANALYSIS_CHOOSE_H

#include "cct/listing.h"
#include "lib/analysis/run.h"

struct chosen {
    /* Indexes into the listing, from record 1. */
    TABLE_OF(size_t);
};

/*
 * Leaves out other ranks than the run's options name, and with a warning all but the best copy of a
 * process that comes twice. One that cannot be read stays, to be explained when it is loaded. Free
 * the result either way.
 */
bool choose_profiles(struct chosen *chosen, struct run *run, const struct cct_listing *listing,
                     struct cct_error *error);

#endif
