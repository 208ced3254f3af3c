/* Open ranges in the order of their opening, with copies of their names. */
#ifndef RUNTIME_RANGE_LIST_H
#define RUNTIME_RANGE_LIST_H

#include "lib/runtime/trace.h"

enum {
    MAX_OPEN_RANGES = 1024,
    /* Longer names are cut. */
    RANGE_NAME_SIZE = 1024,
};

struct open_range {
    uint64_t id;
    /* Known by its address, and never freed. */
    const char *domain;
    uint32_t name_offset;
    /* The set of the ranges up to this one, if its place is below `resolved`. */
    uint32_t set;
    struct traced_range traced;
};

/* A zeroed list is empty. Only the pages that it fills are touched. */
struct range_list {
    uint32_t count;
    uint32_t names_used;
    uint32_t resolved;
    /* The set that the resolved ones extend, under the id of the process whose profile has them. */
    uint64_t base;
    struct open_range ranges[MAX_OPEN_RANGES];
    char names[MAX_OPEN_RANGES * RANGE_NAME_SIZE];
};

/* False if the list is full. Removing the range ends `traced`. */
bool range_list_add(struct range_list *list, const char *domain, uint64_t id, const char *name,
                    struct traced_range traced);

/* Removes the newest range with this id, in `domain` unless that is NULL. False if there is none.
 */
bool range_list_remove(struct range_list *list, const char *domain, uint64_t id);

/* The lower half of `base` with these ranges. A name reaches the profile only by this. */
uint32_t range_list_resolve(struct range_list *list, struct thread *thread, uint64_t base,
                            enum cct_attribute_kind kind);

/* Copies `name`, cut at a character's end if it is too long. Returns the size used. */
size_t range_name_copy(char copy[RANGE_NAME_SIZE], const char *name);

#endif
