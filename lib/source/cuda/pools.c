/* A map from a pool's handle to its location. A reused handle replaces its entry. */
#include "lib/source/cuda/pools.h"

#include "cct/base/map.h"
#include "lib/runtime/os/fork_gate.h"

static struct cct_lock lock;
static struct cct_map locations;

void pool_learn(CUmemoryPool pool, CUmemLocation location)
{
    gated_lock(&lock);
    cct_map_put(&locations, (uintptr_t)pool, 0,
                (struct cct_map_value){1, (uint32_t)location.id, {.word = location.type}});
    gated_unlock(&lock);
}

void place_allocation(struct call_details *details, CUmemLocation location)
{
    if (location.type == CU_MEM_LOCATION_TYPE_DEVICE)
        details->attributes.device = (uint32_t)location.id + 1;
    else if (location.type != CU_MEM_LOCATION_TYPE_INVALID)
        details->kind = CCT_PINNED_ALLOC;
}

void place_pooled_allocation(struct call_details *details, CUmemoryPool pool)
{
    gated_lock(&lock);
    const struct cct_map_value *known = cct_map_find(&locations, (uintptr_t)pool, 0);
    if (known)
        place_allocation(details,
                         (CUmemLocation){(CUmemLocationType)known->word, (int)known->extra});
    gated_unlock(&lock);
}
