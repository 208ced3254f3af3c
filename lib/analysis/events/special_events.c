/* The table of groups. */
#include "lib/analysis/events/special_events.h"

#include <fnmatch.h>
#include <string.h>

/* Their members are totals, since a read must not call libsde to add one. */
const struct sde_group sde_groups[SDE_GROUP_COUNT] = {
    {"copy_bytes.bus",
     "bytes that crossed a bus: in, out and between peers",
     false,
     {"h2d_bytes", "d2h_bytes", "p2p_bytes"}},
    {"live_bytes.with_pinned",
     "device and pinned bytes still held",
     false,
     {"live_bytes", "pinned_live_bytes"}},
    {"copy_bytes.busier_way",
     "bytes in or bytes out, whichever is more",
     true,
     {"h2d_bytes", "d2h_bytes"}},
};

const struct sde_group *sde_group_named(const char *name)
{
    for (int i = 0; i < SDE_GROUP_COUNT; i++) {
        if (strcmp(sde_groups[i].name, name) == 0)
            return &sde_groups[i];
    }
    return NULL;
}

bool is_extra_event(const char *name)
{
    return fnmatch("@(*([a-z_])" COUNTER_SUFFIX "|" SAMPLES_EVENT "?(:*)|" LIVE_SET_EVENT ")", name,
                   FNM_EXTMATCH) == 0;
}
