/* Learns from a set of names which of their numbers are counters. See numbered.h. */
#ifndef COMMON_TEXT_FAMILIES_H
#define COMMON_TEXT_FAMILIES_H

#include "cct/base/map.h"
#include "cct/base/pages.h"
#include "lib/common/text/numbered.h"

enum {
    /* How many numbers a place can take and be no counter: as a rule, and where room is short. */
    MANY_NUMBERS = 128,
    FEW_NUMBERS = 16,
};

/* A zeroed one is empty. Names are known by their hashes. Not thread-safe. */
struct families {
    struct cct_map names;
    struct cct_map families;
    struct cct_map numbers;
    struct cct_arena arena;
};

bool families_have(const struct families *families, const char *name);

/* Whether a name of the same family is there. A name without numbers has no kin. */
bool families_have_kin(const struct families *families, const char *name);

/* Adds the name, unless it is there. False when memory is short. */
bool families_add(struct families *families, const char *name);

/* The places in the name's family that are counters, if a place may take `most` numbers. */
uint32_t families_counters(const struct families *families, const char *name, unsigned most);

/* `counters`, and the widest other place that is a counter where room is short, if there is one. */
uint32_t families_widen(const struct families *families, const char *name, uint32_t counters);

void families_free(struct families *families);

#endif
