/* Migrations and page faults of managed memory, charged to the path that allocated it. */
#ifndef CUPTI_UNIFIED_MEMORY_H
#define CUPTI_UNIFIED_MEMORY_H

#include "lib/source/cupti/library.h"

/* Needs a driver that has started. Does nothing more once it has succeeded. */
bool unified_memory_enable(struct cct_error *error);

void unified_memory_charge(const CUpti_ActivityUnifiedMemoryCounter2 *record);

#endif
