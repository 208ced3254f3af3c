/* Keeps the maps of live allocations and the memory gauges in step, under one lock. */
#include "lib/runtime/allocations.h"

/* Claiming the thread keeps a signal handler from asking for the lock that we hold. */
static struct process *lock_memory(void)
{
    struct process *process = process_current();
    if (!process || !thread_enter())
        return NULL;
    cct_lock(&process->memory_lock);
    return process;
}

static void unlock_memory(struct process *process)
{
    cct_unlock(&process->memory_lock);
    thread_leave(this_thread);
}

static void hold(struct process *process, const struct tally *owner, int64_t change)
{
    cct_row_hold(owner->row, process->writer.gauges[cct_kinds[owner->kind].layout.gauge], change);
}

static void drop(struct process *process, enum address_space space, const struct range *range)
{
    hold(process, range->owner, -(int64_t)range->bytes);
    range_map_remove(&process->allocations[space], range->base);
}

static struct range *find(struct process *process, struct allocation_key key)
{
    struct range *range = range_map_overlap(&process->allocations[key.space], key.address, 1);
    return range && range->base == key.address ? range : NULL;
}

void allocation_add(struct allocation_key key, uint64_t bytes, struct tally *owner)
{
    struct process *process = key.address ? lock_memory() : NULL;
    if (!process)
        return;
    struct range_map *map = &process->allocations[key.space];
    struct range added = {.base = key.address,
                          .size = key.space == SPACE_POINTERS && bytes > 0 ? bytes : 1,
                          .owner = owner,
                          .bytes = bytes,
                          .serial = ++process->allocation_serial,
                          .references = 1};
    for (const struct range *old; (old = range_map_overlap(map, added.base, added.size));)
        drop(process, key.space, old);
    if (range_map_insert(map, &added))
        hold(process, owner, (int64_t)bytes);
    else
        process_lose(CCT_LOSS_DROPPED, 1);
    unlock_memory(process);
}

void allocation_retain(struct allocation_key key)
{
    struct process *process = lock_memory();
    if (!process)
        return;
    struct range *range = find(process, key);
    if (range)
        range->references++;
    unlock_memory(process);
}

bool allocation_release_older(struct allocation_key key, uint64_t newest_serial)
{
    struct process *process = lock_memory();
    if (!process)
        return false;
    struct range *range = find(process, key);
    bool last = range && range->serial <= newest_serial && --range->references == 0;
    if (last)
        drop(process, key.space, range);
    unlock_memory(process);
    return last;
}

bool allocation_release(struct allocation_key key)
{
    return allocation_release_older(key, UINT64_MAX);
}

uint64_t allocation_newest_serial(void)
{
    struct process *process = process_current();
    return process ? process->allocation_serial : 0;
}

bool allocation_is_on_device(uintptr_t address)
{
    struct process *process = process_current();
    if (!process)
        return false;
    struct range_map *map = &process->allocations[SPACE_POINTERS];
    void *owner = NULL;
    if (!range_map_try_owner(map, address, &owner)) {
        if (!lock_memory())
            return false;
        const struct range *range = range_map_overlap(map, address, 1);
        owner = range ? range->owner : NULL;
        unlock_memory(process);
    }
    return owner && ((const struct tally *)owner)->kind == CCT_ALLOC;
}
