/* Room for the timeline's records, which each thread takes from the file a block at a time. */
#ifndef RUNTIME_TIMELINE_TIMELINE_LOG_H
#define RUNTIME_TIMELINE_TIMELINE_LOG_H

#include "lib/runtime/thread/thread.h"

#include <stdbool.h>

/* A record and its index. Both are 0 for none. */
struct timeline_record {
    struct cct_interval *record;
    uint32_t index;
};

/* A zeroed record, or none past the limit. The caller has claimed the thread. */
struct timeline_record timeline_log_take(struct thread *thread);

#endif
