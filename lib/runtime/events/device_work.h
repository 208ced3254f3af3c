/* Charges a device's record of finished work to the call that caused it. */
#ifndef RUNTIME_EVENTS_DEVICE_WORK_H
#define RUNTIME_EVENTS_DEVICE_WORK_H

#include "lib/runtime/events/correlation.h"

struct device_work {
    uint32_t id;
    enum cct_kind kind;
    const char *kernel;
    /* A kernel's; its name is filled in here. */
    struct cct_configuration_key configuration;
    /* Without the ranges, which are the call's. */
    struct row_attributes attributes;
    bool from_graph;
    /* Another record counts the operation, and this one adds only its time. */
    bool is_continuation;
    uint64_t bytes;
    /* How many operations beyond the first were merged into this record. */
    uint64_t merged;
    uint64_t start_ns;
    uint64_t end_ns;
    /* How far those two are ahead of the monotonic clock. */
    uint64_t clock_lead_ns;
    uint32_t stream;
};

/* A start of 0, or an end before the start, means that the device gave no time. */
static inline bool device_work_has_time(const struct device_work *work)
{
    return work->start_ns != 0 && work->end_ns >= work->start_ns;
}

/* From any thread. Never looks at the stack. */
void device_work_charge(struct correlation *table, const struct device_work *work);

#endif
