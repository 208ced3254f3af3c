/* CUPTI's activity records, which bring the device times. */
#ifndef SOURCE_CUPTI_ACTIVITY_H
#define SOURCE_CUPTI_ACTIVITY_H

#include "lib/common/cuda/cupti.h"
#include "lib/runtime/events/device_work.h"

#define RECORDS_ARE_MISSING "device times and the work inside graphs are missing"

extern struct awaited_calls activity_calls;

/* The records are ours, and we may flush them. */
extern _Atomic bool activity_is_on;

/* When the last buffer came back, or we had none to give. */
extern _Atomic uint64_t activity_received_ns;

/* The longest record in the last buffer that had a graph's records, or 0. */
extern _Atomic uint64_t activity_graph_work_ns;

bool activity_start(struct cct_error *error);

/* Takes what records there are, finished or not, and leaves CUPTI with none of our buffers. */
void activity_stop(void);

/* Charges the busy and idle time that no later record can change. */
void activity_settle(void);

#endif
