/* Joins late device records to their calls' places in the timeline, by correlation id. */
#ifndef RUNTIME_EVENTS_TRACE_JOIN_H
#define RUNTIME_EVENTS_TRACE_JOIN_H

#include "lib/runtime/events/device_work.h"
#include "lib/runtime/timeline/timeline.h"

/* Call before correlation_publish, for the same id. */
void trace_join_publish(uint32_t id, struct timeline_record call);

/* Records work that has a time, and has been charged to `row` with this outcome. */
void trace_join_work(const struct device_work *work, const struct row_ref *row,
                     enum correlation_outcome outcome);

#endif
