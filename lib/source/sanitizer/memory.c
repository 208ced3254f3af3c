/* Tells the program's allocations from the driver's own, which CUPTI's calls do not show. */
#include "lib/source/sanitizer/memory.h"

#include "lib/source/cuda/contexts.h"

#define NOT_THE_PROGRAMS                                                                           \
    (SANITIZER_MEMORY_FLAG_MODULE | SANITIZER_MEMORY_FLAG_CG_RUNTIME | SANITIZER_MEMORY_FLAG_CNP | \
     SANITIZER_MEMORY_FLAG_PEER)

_Static_assert((int)CCT_MEMORY_MANAGED == (int)SANITIZER_MEMORY_FLAG_MANAGED,
               "the flags are stored as they are");

static uint32_t describe(uint32_t flags, uint32_t permissions, uint32_t visibility)
{
    return CCT_MEMORY_DESCRIBED | (flags & 0xFFFFU) |
           (permissions & 0xFFU) << CCT_PERMISSIONS_SHIFT |
           (visibility & 0xFU) << CCT_VISIBILITY_SHIFT;
}

uint32_t memory_description(const Sanitizer_ResourceMemoryData *memory)
{
    return describe(memory->flags, memory->permissions, memory->visibility);
}

static bool may_be_the_programs(const Sanitizer_ResourceMemoryData *memory)
{
    return !(memory->flags & NOT_THE_PROGRAMS) && memory->size > 0 &&
           !surroundings.creating_context;
}

static const char *placeholder_of(const Sanitizer_ResourceMemoryData *memory)
{
    if (memory->flags & SANITIZER_MEMORY_FLAG_MODULE)
        return "<module memory>";
    return memory->flags & SANITIZER_MEMORY_FLAG_PEER ? "<peer mapping>" : "<driver memory>";
}

static struct allocation_key key_of(const Sanitizer_ResourceMemoryData *memory)
{
    return (struct allocation_key){SPACE_POINTERS, memory->address};
}

static void count_allocation(const struct callback *callback, bool on_host)
{
    const Sanitizer_ResourceMemoryData *memory = callback->data;
    struct operation operation = {.kind = on_host ? CCT_PINNED_ALLOC : CCT_ALLOC};
    operation.attributes.device = (uint32_t)memory->device + 1;
    operation.attributes.memory = memory_description(memory);
    callback_add(callback, operation,
                 &(struct counted){1, memory->size, 0, {.target = memory->address}});
}

bool memory_allocated(const struct callback *callback)
{
    const Sanitizer_ResourceMemoryData *memory = callback->data;
    bool on_host = callback->id == SANITIZER_CBID_RESOURCE_HOST_MEMORY_ALLOC;
    struct open_call *open = counted_call();
    if (!on_host && !(memory->flags & SANITIZER_MEMORY_FLAG_PEER))
        context_learn(memory->context, (uint32_t)memory->device + 1);
    if (may_be_the_programs(memory) && open && kind_allocates(open->call->kind)) {
        struct row_attributes *attributes = &open->details.attributes;
        attributes->memory = memory_description(memory);
        attributes->device =
            attributes->device ? attributes->device : context_device(memory->context);
    } else if (may_be_the_programs(memory) && !driver_calls_are_reported) {
        count_allocation(callback, on_host);
    } else {
        callback_count_event(callback, placeholder_of(memory), memory->size,
                             memory_description(memory));
    }
    return true;
}

bool memory_released(const struct callback *callback)
{
    const Sanitizer_ResourceMemoryData *memory = callback->data;
    const struct open_call *open = counted_call();
    bool unflagged = !(memory->flags & NOT_THE_PROGRAMS);
    if (unflagged && open && kind_releases(open->call->kind))
        return true;
    bool on_host = callback->id == SANITIZER_CBID_RESOURCE_HOST_MEMORY_FREE;
    if (unflagged && !driver_calls_are_reported && allocation_release(key_of(memory)))
        callback_count(callback, (struct operation){.kind = on_host ? CCT_PINNED_FREE : CCT_FREE},
                       0);
    else
        callback_count_event(callback, "<memory released by the driver>", memory->size, 0);
    return true;
}

bool memory_attached(const struct callback *callback)
{
    const Sanitizer_UvmData *attachment = callback->data;
    callback_count_event(callback, "<managed memory attached>", 0,
                         describe(SANITIZER_MEMORY_FLAG_MANAGED, SANITIZER_MEMORY_PERMISSION_ALL,
                                  attachment->visibility));
    return true;
}
