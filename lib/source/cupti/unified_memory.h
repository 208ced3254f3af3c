/* Migrations and page faults of managed memory, charged to the path that allocated it. */
#ifndef SOURCE_CUPTI_UNIFIED_MEMORY_H
#define SOURCE_CUPTI_UNIFIED_MEMORY_H

#include "lib/common/cuda/cupti.h"

/* Needs a driver that has started. Does nothing more once it has succeeded. */
bool unified_memory_enable(struct cct_error *error);
void unified_memory_disable(void);

/* The record's times are `clock_lead_ns` ahead of the monotonic clock. */
void unified_memory_charge(const CUpti_ActivityUnifiedMemoryCounter2 *record,
                           uint64_t clock_lead_ns);

#endif
