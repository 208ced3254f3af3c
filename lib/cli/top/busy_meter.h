/* How busy a running job keeps its devices: the mean over each process's devices. */
#ifndef CLI_TOP_BUSY_METER_H
#define CLI_TOP_BUSY_METER_H

#include "lib/analysis/live/live_run.h"

/* Start with it zeroed. */
struct busy_meter {
    int64_t busy_ns;
    struct live_span span;
    /* Since busy time last arrived. */
    double quiet_seconds;
    double share;
    bool has_share;
    /* Work is in flight, and no recent batch says how busy it keeps the devices. */
    bool awaits_times;
};

/* `seconds` have passed since the reading before, or 0 for the first. */
void busy_meter_read(struct busy_meter *meter, int64_t busy_ns, struct live_span span,
                     double seconds);

/* From 0 to 1, lately or since the start; or -1 if that is not known. */
double busy_meter_share(const struct busy_meter *meter, bool since_start);

#endif
