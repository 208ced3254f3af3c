/* Busy time arrives in batches, so each is divided by the time that it covers. */
#include "lib/cli/top/busy_meter.h"

#include "cct/base/clock.h"
#include "lib/analysis/run/wall_time.h"

#include <sys/param.h>

enum {
    /* The last batch's share stands for this long. Then devices without work are taken to be idle.
     */
    BATCH_SECONDS = 2
};

void busy_meter_read(struct busy_meter *meter, int64_t busy_ns, struct live_span span,
                     double seconds)
{
    int64_t more_ns = bounded_ns(busy_ns) - meter->busy_ns;
    double covered_ns = meter->span.until_ns ? (double)(span.until_ns - meter->span.until_ns) : 0;
    uint32_t devices = MAX(span.devices, meter->span.devices);
    /* A batch that ends an idle stretch says little of the work that is still running. */
    bool was_idle = !meter->span.has_work_in_flight && meter->quiet_seconds > BATCH_SECONDS;
    meter->quiet_seconds = more_ns > 0 ? 0 : meter->quiet_seconds + seconds;
    bool is_due = more_ns > 0 || meter->quiet_seconds > BATCH_SECONDS;
    /* The time since the batch's end counts as idle only if nothing may have run in it. */
    if (!span.has_work_in_flight)
        covered_ns = MAX(covered_ns, seconds * CCT_NS_PER_SECOND);
    if (seconds > 0 && is_due) {
        meter->has_share = devices > 0 && covered_ns > 0 &&
                           !(span.has_work_in_flight && (more_ns <= 0 || was_idle));
        meter->share = meter->has_share ? (double)MAX(more_ns, 0) / covered_ns / devices : 0;
    }
    meter->awaits_times = span.has_work_in_flight && !meter->has_share;
    meter->busy_ns = bounded_ns(busy_ns);
    meter->span = span;
}

double busy_meter_share(const struct busy_meter *meter, bool since_start)
{
    if (meter->awaits_times)
        return -1;
    if (since_start && meter->span.device_wall_ns > 0)
        return MIN((double)meter->busy_ns / (double)meter->span.device_wall_ns, 1);
    return !since_start && meter->has_share ? MIN(meter->share, 1) : -1;
}
