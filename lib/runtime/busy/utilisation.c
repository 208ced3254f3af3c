/* Wider buckets go into a new record, so that neither a reader nor a kill finds half a change. */
#include "lib/runtime/busy/utilisation.h"

#include "lib/runtime/process/process.h"

#include <sys/param.h>

enum {
    NARROWEST_BUCKET_NS = 1 << 12
};

static bool widen(struct utilisation *device, uint64_t from_ns, uint64_t to_ns)
{
    const struct cct_utilisation *old = device->record;
    struct cct_utilisation wider = {device->api,
                                    device->ordinal,
                                    NARROWEST_BUCKET_NS,
                                    device->startup_compile_ns,
                                    old ? old->first_ns : from_ns,
                                    .last_ns = old ? old->last_ns : (int64_t)from_ns};
    while ((to_ns - wider.first_ns) / wider.bucket_ns >= CCT_BUCKETS)
        wider.bucket_ns *= 2;
    for (uint64_t i = 0; old && i < CCT_BUCKETS; i++)
        wider.busy_ns[i * old->bucket_ns / wider.bucket_ns] += old->busy_ns[i];
    struct cct_utilisation *stored =
        cct_writer_append(process_writer(), CCT_UTILISATION, &wider).records;
    if (stored)
        device->record = stored;
    return stored;
}

void utilisation_spread(struct utilisation *device, uint64_t from_ns, uint64_t to_ns)
{
    struct cct_utilisation *record = device->record;
    bool fits = record && (to_ns - record->first_ns) / record->bucket_ns < CCT_BUCKETS;
    if (!fits && !widen(device, from_ns, to_ns)) {
        process_lose_detail();
        return;
    }
    record = device->record;
    uint64_t index = (from_ns - record->first_ns) / record->bucket_ns;
    do {
        device->bucket = &record->busy_ns[index++];
        device->bucket_end_ns = record->first_ns + index * record->bucket_ns;
        cct_add_unshared(device->bucket, (int64_t)(MIN(to_ns, device->bucket_end_ns) - from_ns));
        from_ns = device->bucket_end_ns;
    } while (from_ns < to_ns);
    record->last_ns = (int64_t)to_ns;
}
