/* Holds each device's operations until they are settled, and then gives them to its sweep. */
#include "lib/runtime/busy/busy.h"

#include "lib/runtime/busy/sweep.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/process_local.h"

#include <sys/param.h>

struct device {
    struct sweep sweep;
    struct pending pending;
};

struct devices {
    struct cct_lock lock;
    /* For an ending, which need not wait for any lock without it. */
    _Atomic bool has_pending;
    struct device *of[CCT_OPENCL + 1][CCT_MAX_DEVICES];
    /* One more than the greatest ordinal. */
    uint32_t count[CCT_OPENCL + 1];
};

PROCESS_LOCAL(struct devices, devices)

static void settle(enum cct_device_api api, uint64_t settled_ns)
{
    struct devices *all = devices();
    for (uint32_t ordinal = 0; ordinal < all->count[api]; ordinal++) {
        struct device *device = all->of[api][ordinal];
        if (device)
            sweep_until(&device->sweep, &device->pending, settled_ns);
    }
}

__attribute__((cold)) static struct device *add_device(enum cct_device_api api, uint32_t ordinal)
{
    struct device *device = ordinal < CCT_MAX_DEVICES ? cct_pages_alloc(sizeof *device) : NULL;
    if (!device) {
        process_lose_detail();
        return NULL;
    }
    device->sweep.utilisation = (struct utilisation){.api = api, .ordinal = ordinal};
    devices()->count[api] = MAX(devices()->count[api], ordinal + 1);
    return devices()->of[api][ordinal] = device;
}

/* A full queue gives up its oldest work early. That shows only if a record then comes too late. */
static void add(struct device **known, enum cct_device_api api, const struct busy_work *work)
{
    bool is_known = work->ordinal < CCT_MAX_DEVICES && known[work->ordinal];
    struct device *device = is_known ? known[work->ordinal] : add_device(api, work->ordinal);
    if (!device)
        return;
    pending_add(&device->pending, work);
    if (pending_is_full(&device->pending))
        sweep_earliest(&device->sweep, &device->pending);
}

void busy_add(enum cct_device_api api, const struct busy_work *work, size_t count,
              uint64_t settled_ns)
{
    if (!process_writer())
        return;
    KEEP_ERRNO;
    struct devices *all = devices();
    cct_lock(&all->lock);
    if (count && !all->has_pending)
        all->has_pending = true;
    for (size_t i = 0; i < count; i++)
        add(all->of[api], api, &work[i]);
    settle(api, settled_ns);
    cct_unlock(&all->lock);
    busy_rows_announce();
}

void busy_settle_device(enum cct_device_api api, uint32_t ordinal, uint64_t settled_ns,
                        uint64_t lag_ns)
{
    if (!process_writer() || ordinal >= CCT_MAX_DEVICES)
        return;
    KEEP_ERRNO;
    cct_lock(&devices()->lock);
    struct device *device = devices()->of[api][ordinal];
    if (device) {
        device->sweep.lag_ns = lag_ns;
        sweep_until(&device->sweep, &device->pending, settled_ns);
    }
    cct_unlock(&devices()->lock);
    busy_rows_announce();
}

/* Either lock's holder may be the very thread that a signal has stopped. */
void busy_settle_for_good(void)
{
    struct cct_writer *writer = process_writer();
    if (!writer || !devices()->has_pending)
        return;
    KEEP_ERRNO;
    uint64_t deadline_ns = cct_now_ns() + THREAD_WAIT_NS / 4;
    bool can_write = lock_before(&writer->lock, deadline_ns);
    if (can_write)
        cct_unlock(&writer->lock);
    if (!can_write || !lock_before(&devices()->lock, deadline_ns)) {
        process_lose(CCT_LOSS_LATE_RECORDS, 1);
        return;
    }
    settle(CCT_CUDA, UINT64_MAX);
    settle(CCT_OPENCL, UINT64_MAX);
    devices()->has_pending = false;
    cct_unlock(&devices()->lock);
}
