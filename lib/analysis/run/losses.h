/* What is missing from a run, by kind. */
#ifndef ANALYSIS_RUN_LOSSES_H
#define ANALYSIS_RUN_LOSSES_H

#include "lib/analysis/run/run.h"

struct loss {
    const char *key;
    const char *text;
    uint64_t count;
};

enum {
    /* Profiles store the others. These follow from the rows. */
    LOSS_UNTIMED = CCT_LOSS_COUNT,
    LOSS_OVERFLOWED,
    LOSS_KINDS,
};

void list_losses(const struct run *run, struct loss losses[LOSS_KINDS]);

#endif
