/* Numbers as people read them. */
#ifndef ANALYSIS_UTIL_HUMAN_H
#define ANALYSIS_UTIL_HUMAN_H

#include "cct/format/format.h"

/* Returned by value, so that several can be arguments of one printf. */
struct short_text {
    char text[32];
};

struct short_text human_value(int64_t value, enum cct_unit unit);
/* The same, with a dash for 0. */
struct short_text human_value_or_dash(int64_t value, enum cct_unit unit);
struct short_text human_count(int64_t value);
struct short_text human_share(int64_t part, int64_t whole);

#endif
