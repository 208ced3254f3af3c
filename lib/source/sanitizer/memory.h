/* Handlers for the memory callbacks. Each accounts for its callback, and so returns true. */
#ifndef SOURCE_SANITIZER_MEMORY_H
#define SOURCE_SANITIZER_MEMORY_H

#include "lib/source/sanitizer/callback.h"

bool memory_allocated(const struct callback *callback);
bool memory_released(const struct callback *callback);
bool memory_attached(const struct callback *callback);

/* A block's flags, permissions and visibility, as the value of a CCT_MEMORY. */
uint32_t memory_description(const Sanitizer_ResourceMemoryData *memory);

#endif
