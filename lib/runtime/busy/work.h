/* One finished operation, as busy and idle time need it. */
#ifndef RUNTIME_BUSY_WORK_H
#define RUNTIME_BUSY_WORK_H

#include "lib/runtime/rows/operation.h"

/* The times of one device are on one clock, which keeps close to the monotonic one. */
struct busy_work {
    struct row_ref *row;
    /* When the host entered the call; 0 if that is not known. */
    uint64_t call_ns;
    uint64_t start_ns;
    uint64_t end_ns;
    /* Orders work that starts at the same moment. */
    uint32_t id;
    /* The process's index of the device. */
    uint32_t ordinal;
};

#endif
