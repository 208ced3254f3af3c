/* The client API's data objects: live allocations, and the blocks that pools carve out of them. */
#include <gpucct/gpucct.h>

#include "lib/api/arguments.h"
#include "lib/common/elf/export.h"
#include "lib/runtime/events/call.h"
#include "lib/runtime/memory/allocations.h"
#include "lib/runtime/rows/papi.h"
#include "lib/runtime/rows/subscribers.h"

/* A thread that holds an account's lock may be waiting for libsde's, which an overflow handler has.
 */
static int check(const void *address)
{
    if (!address)
        return -EINVAL;
    return papi_is_busy() ? -EDEADLK : 0;
}

EXPORTED int gpucct_object_find(const void *address, gpucct_object_t *object)
{
    static const enum address_space innermost_first[] = {SPACE_BLOCKS, SPACE_POINTERS,
                                                         SPACE_HANDLES};
    int result = object ? check(address) : -EINVAL;
    for (size_t i = 0; result == 0 && i < sizeof innermost_first / sizeof *innermost_first; i++) {
        struct allocation entry;
        if (!allocation_find((struct allocation_key){innermost_first[i], (uintptr_t)address},
                             &entry))
            continue;
        const struct row_ref *owner = entry.owner;
        gpucct_object_t found = {.base = (const void *)entry.base,
                                 .bytes = entry.backing ? entry.size : entry.bytes,
                                 .handle = entry.is_from_pause ? GPUCCT_NO_CONTEXT : owner->context,
                                 .kind = owner->kind == CCT_SUBALLOC ? GPUCCT_SUBALLOC
                                                                     : public_kind(owner->kind)};
        return struct_give(object, SIZE_THROUGH(gpucct_object_t, kind), &found, sizeof found);
    }
    return result != 0 ? result : -ENOENT;
}

EXPORTED __attribute__((noinline)) int gpucct_object_declare(const void *base, size_t bytes)
{
    struct origin origin = ORIGIN_OF_CALLER();
    int result = bytes > 0 ? check(base) : -EINVAL;
    if (result != 0)
        return result;
    struct call call = {.operation = {.kind = CCT_SUBALLOC, .api = __func__}};
    call_begin(&call, &origin);
    call_find_row(&call);
    result = allocation_add_block((uintptr_t)base, bytes, call_holder(&call));
    call_end(&call, result == 0 ? &(struct counted){.count = 1, .bytes = bytes} : NULL);
    return result;
}

EXPORTED __attribute__((noinline)) int gpucct_object_retire(const void *base)
{
    struct origin origin = ORIGIN_OF_CALLER();
    int result = check(base);
    if (result != 0)
        return result;
    if (!allocation_release((struct allocation_key){SPACE_BLOCKS, (uintptr_t)base}))
        return -ENOENT;
    struct call call = {.operation = {.kind = CCT_SUBALLOC_FREE, .api = __func__}};
    call_begin(&call, &origin);
    call_end(&call, &(struct counted){.count = 1});
    return 0;
}
