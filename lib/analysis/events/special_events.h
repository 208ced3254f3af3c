/* The events that are no metric of some subject: groups, and those that libsde keeps itself. */
#ifndef ANALYSIS_EVENTS_SPECIAL_EVENTS_H
#define ANALYSIS_EVENTS_SPECIAL_EVENTS_H

#include <stdbool.h>

#define COUNTER_SUFFIX ".counter"
#define SAMPLES_EVENT "kernel_ns.samples"
#define LIVE_SET_EVENT "allocs.live"

enum {
    MAX_GROUP_MEMBERS = 3,
    SDE_GROUP_COUNT = 3,
};

struct sde_group {
    const char *name;
    const char *description;
    /* Without this it is a sum. */
    bool is_maximum;
    const char *members[MAX_GROUP_MEMBERS];
};

extern const struct sde_group sde_groups[SDE_GROUP_COUNT];

/* Names are without SDE_PREFIX. */
const struct sde_group *sde_group_named(const char *name);
bool is_extra_event(const char *name);

#endif
