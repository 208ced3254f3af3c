/* Picks the name that a misspelt one most likely meant. */
#ifndef ANALYSIS_UTIL_SPELLING_H
#define ANALYSIS_UTIL_SPELLING_H

#include <stddef.h>

enum {
    SPELLING_SIZE = 128
};

/* Start with only `typed` set. */
struct spelling {
    const char *typed;
    char nearest[SPELLING_SIZE];
    size_t distance;
    char runner_up[SPELLING_SIZE];
    size_t runner_up_distance;
};

void spelling_offer(struct spelling *spelling, const char *candidate);

/* The same for a candidate that people would spell as `alias`. */
void spelling_offer_as(struct spelling *spelling, const char *candidate, const char *alias);

#endif
