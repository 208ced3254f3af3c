/* Busy time arrives in batches, so each is divided by the time that it covers. */
#include "lib/cli/top/busy_meter.h"

#include "cct/base/clock.h"
#include "lib/analysis/run/wall_time.h"

#include <sys/param.h>

enum {
    /* The last batch's share stands for this long. After that, the devices are taken to be idle. */
    BATCH_SECONDS = 2
};

void busy_meter_read(struct busy_meter *meter, int64_t busy_ns, struct live_span span,
                     double seconds)
{
    int64_t more_ns = bounded_ns(busy_ns) - meter->busy_ns;
    double covered_ns = meter->span.until_ns ? (double)(span.until_ns - meter->span.until_ns) : 0;
    uint32_t devices = MAX(span.devices, meter->span.devices);
    meter->quiet_seconds = more_ns > 0 ? 0 : meter->quiet_seconds + seconds;
    if (seconds > 0 && devices > 0 && (more_ns > 0 || meter->quiet_seconds > BATCH_SECONDS)) {
        meter->share =
            (double)MAX(more_ns, 0) / MAX(covered_ns, seconds * CCT_NS_PER_SECOND) / devices;
        meter->has_share = true;
    }
    meter->busy_ns = bounded_ns(busy_ns);
    meter->span = span;
}

double busy_meter_share(const struct busy_meter *meter, bool since_start)
{
    if (since_start && meter->span.device_wall_ns > 0)
        return MIN((double)meter->busy_ns / (double)meter->span.device_wall_ns, 1);
    return !since_start && meter->has_share ? MIN(meter->share, 1) : -1;
}
