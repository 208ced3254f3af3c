/* Counts NVTX's marks on their call paths. */
#ifndef SOURCE_NVTX_MARKS_H
#define SOURCE_NVTX_MARKS_H

#include "lib/runtime/capture/origin.h"
#include "lib/runtime/ranges/ranges.h"

/* `api` is the function that the program called. */
void mark(struct origin origin, const char *api, const struct range_domain *domain,
          const char *name);

#endif
