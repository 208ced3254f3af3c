/* What is missing from a run, by kind. */
#ifndef ANALYSIS_LOSSES_H
#define ANALYSIS_LOSSES_H

#include "lib/analysis/run.h"

struct loss {
    const char *key;
    const char *text;
    uint64_t count;
};

enum {
    LOSS_KINDS = CCT_LOSS_COUNT + 1
};

void list_losses(const struct run *run, struct loss losses[LOSS_KINDS]);

#endif
