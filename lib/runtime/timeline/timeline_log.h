/* Room for the timeline's records, which each thread takes from the file a block at a time. */
#ifndef RUNTIME_TIMELINE_TIMELINE_LOG_H
#define RUNTIME_TIMELINE_TIMELINE_LOG_H

#include "cct/write/store.h"

#include <stdbool.h>

/* A process's. The writer's lock guards it, but `is_full` may be read without. */
struct timeline_log {
    uint64_t bytes;
    /* The records of the newest chunk and of the one before. */
    struct cct_span chunks[2];
    _Atomic bool is_full;
};

/* A thread's. */
struct timeline_block {
    struct cct_span left;
    uint32_t size;
};

/* A record and its index. Both are 0 for none. */
struct timeline_record {
    struct cct_interval *record;
    uint32_t index;
};

/* A zeroed record, or none past the limit. The caller has claimed the thread whose block it is. */
struct timeline_record timeline_log_take(struct timeline_block *block);

#endif
