/* Managed memory that has been released, and whose migrations may yet be reported. No lock. */
#ifndef RUNTIME_MEMORY_RETIRED_H
#define RUNTIME_MEMORY_RETIRED_H

#include "lib/runtime/rows/operation.h"

void retired_add(uintptr_t base, uint64_t size, const struct row_ref *owner);

/*
 * Who held an address at a moment on the monotonic clock, or NULL: the first to have released it
 * since, or else `holder`, who has it now.
 */
const struct row_ref *retired_owner_then(uintptr_t address, uint64_t ns,
                                         const struct row_ref *holder);

#endif
