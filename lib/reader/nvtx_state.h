/* A set of open ranges, arranged by domain for the reader API. */
#ifndef READER_NVTX_STATE_H
#define READER_NVTX_STATE_H

#include <gpucct/reader.h>

#include "lib/analysis/run/run.h"

struct gpucct_nvtx_state {
    /* Its index among the run's ranges. */
    uint32_t ranges;
    size_t domain_count;
    struct gpucct_nvtx_domain *domains;
};

/* Lives in `arena`. NULL when memory is short. */
struct gpucct_nvtx_state *nvtx_state_make(struct cct_arena *arena, const struct run *run,
                                          uint32_t ranges);

#endif
