/* Where each memory pool lies, which may be the host or another device than its stream's. */
#ifndef SOURCE_CUDA_POOLS_H
#define SOURCE_CUDA_POOLS_H

#include "lib/source/cuda/driver_calls.h"

void pool_learn(CUmemoryPool pool, CUmemLocation location);

/* Makes an allocation the given place's, or its pool's if that is known. */
void place_allocation(struct call_details *details, CUmemLocation location);
void place_pooled_allocation(struct call_details *details, CUmemoryPool pool);

#endif
