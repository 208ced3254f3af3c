/* What each allocating context holds, and held at the peaks, at constant cost for each change. */
#ifndef RUNTIME_MEMORY_LIVE_BYTES_H
#define RUNTIME_MEMORY_LIVE_BYTES_H

#include "lib/runtime/rows/operation.h"

/* For each allocation and each release, with the memory lock held. */
void live_bytes_change(struct row_ref *owner, int64_t change);

/* Likewise for memory that was allocated during a pause, and so counts as no reallocation. */
void live_bytes_adopt(struct row_ref *owner, int64_t bytes);

/* Likewise for an allocation that has just been made, and belongs in another row. */
void live_bytes_move(struct row_ref *from, struct row_ref *to, int64_t bytes);

#endif
