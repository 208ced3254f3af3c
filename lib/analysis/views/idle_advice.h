/* The findings about idle time. No two of them hold the same time. */
#ifndef ANALYSIS_VIEWS_IDLE_ADVICE_H
#define ANALYSIS_VIEWS_IDLE_ADVICE_H

#include "lib/analysis/views/advice_rules.h"

/* Adds each struct finding to `findings`. False when memory is short. */
bool idle_advise(struct table *findings, struct run *run, const struct tree *tree);

#endif
