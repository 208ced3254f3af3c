/* A device's busy time over the run, in a fixed number of buckets. */
#ifndef RUNTIME_BUSY_UTILISATION_H
#define RUNTIME_BUSY_UTILISATION_H

#include "cct/format/device.h"
#include "cct/format/row.h"

struct utilisation {
    enum cct_device_api api;
    uint32_t ordinal;
    uint64_t startup_compile_ns;
    struct cct_utilisation *record;
    /* The latest bucket that has any time, and where it ends. */
    _Atomic int64_t *bucket;
    uint64_t bucket_end_ns;
};

void utilisation_spread(struct utilisation *device, uint64_t from_ns, uint64_t to_ns);

/* Each stretch begins at or after the end of the one before, and may be empty. The caller
 * serialises this. */
static inline void utilisation_add(struct utilisation *device, uint64_t from_ns, uint64_t to_ns)
{
    if (to_ns >= device->bucket_end_ns) {
        utilisation_spread(device, from_ns, to_ns);
        return;
    }
    cct_add_unshared(device->bucket, (int64_t)(to_ns - from_ns));
    atomic_store_explicit(&device->record->last_ns, (int64_t)to_ns, memory_order_release);
}

#endif
