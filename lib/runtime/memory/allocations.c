/* Keeps the maps of live allocations and the memory gauges in step, under one lock. */
#include "lib/runtime/memory/allocations.h"

#include <gpucct/gpucct.h>

#include "cct/base/clock.h"
#include "lib/runtime/memory/live_bytes.h"

#include <errno.h>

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

static struct allocation *find(struct process *process, struct allocation_key key)
{
    struct allocation *entry =
        address_map_overlap(&process->allocations[key.space], key.address, 1);
    return entry && entry->base == key.address ? entry : NULL;
}

static void retire(struct process *process, const struct allocation *entry)
{
    if (!process->retired)
        process->retired = cct_pages_alloc(MAX_RETIRED_ALLOCATIONS * sizeof *process->retired);
    if (process->retired)
        process->retired[process->retired_count++ % MAX_RETIRED_ALLOCATIONS] =
            (struct retired_allocation){entry->base, entry->size, cct_now_ns(), entry->owner};
}

static void drop_overlaps(struct process *process, enum address_space space, uintptr_t base,
                          uint64_t size);

static void drop(struct process *process, enum address_space space, const struct allocation *entry)
{
    struct row_ref *owner = entry->owner;
    struct allocation *backing =
        entry->backing ? find(process, (struct allocation_key){SPACE_HANDLES, entry->backing})
                       : NULL;
    live_bytes_change(process, owner, -(int64_t)entry->bytes);
    if (entry->in_papi_set)
        papi_hold(owner->context, false);
    if (space == SPACE_POINTERS)
        drop_overlaps(process, SPACE_BLOCKS, entry->base, entry->size);
    if (owner->attributes.memory & CCT_MEMORY_MANAGED)
        retire(process, entry);
    address_map_remove(&process->allocations[space], entry->base);
    if (backing && --backing->references == 0)
        drop(process, SPACE_HANDLES, backing);
}

static void drop_overlaps(struct process *process, enum address_space space, uintptr_t base,
                          uint64_t size)
{
    for (const struct allocation *old;
         (old = address_map_overlap(&process->allocations[space], base, size));)
        drop(process, space, old);
}

static void insert(struct process *process, enum address_space space, struct allocation added)
{
    struct row_ref *owner = added.owner;
    added.serial = ++process->allocation_serial;
    added.references = 1;
    added.in_papi_set = (papi_extras & GPUCCT_PAPI_ALLOCATIONS) && added.bytes > 0 &&
                        owner->kind == CCT_ALLOC && !row_is_paused(owner);
    drop_overlaps(process, space, added.base, added.size);
    if (!address_map_insert(&process->allocations[space], &added)) {
        process_lose(CCT_LOSS_DROPPED, 1);
        return;
    }
    live_bytes_change(process, owner, (int64_t)added.bytes);
    if (added.in_papi_set)
        papi_hold(owner->context, true);
}

void allocation_add(struct allocation_key key, uint64_t bytes, struct row_ref *owner,
                    uintptr_t scope)
{
    struct process *process = key.address ? lock_memory() : NULL;
    if (!process)
        return;
    insert(process, key.space,
           (struct allocation){.base = key.address,
                               .size = key.space == SPACE_POINTERS && bytes > 0 ? bytes : 1,
                               .owner = owner,
                               .bytes = bytes,
                               .scope = scope});
    unlock_memory(process);
}

int allocation_add_block(uintptr_t base, uint64_t bytes, struct row_ref *owner)
{
    struct process *process = lock_memory();
    if (!process)
        return -EIO;
    const struct allocation *whole =
        address_map_overlap(&process->allocations[SPACE_POINTERS], base, 1);
    int result = 0;
    if (!whole || bytes > whole->size - (base - whole->base))
        result = -ENOENT;
    else if (address_map_overlap(&process->allocations[SPACE_BLOCKS], base, bytes))
        result = -EEXIST;
    else
        insert(process, SPACE_BLOCKS,
               (struct allocation){.base = base, .size = bytes, .owner = owner, .bytes = bytes});
    unlock_memory(process);
    return result;
}

bool allocation_find(struct allocation_key key, struct allocation *copy)
{
    struct process *process = lock_memory();
    if (!process)
        return false;
    const struct allocation *entry =
        address_map_overlap(&process->allocations[key.space], key.address, 1);
    bool found = entry && ((const struct row_ref *)entry->owner)->stored;
    if (found)
        *copy = *entry;
    unlock_memory(process);
    return found;
}

void allocation_end_scope(uintptr_t scope)
{
    struct process *process = scope ? lock_memory() : NULL;
    if (!process)
        return;
    for (enum address_space space = 0; space < SPACE_COUNT; space++) {
        uintptr_t next = 0;
        for (const struct allocation *entry;
             (entry = address_map_from(&process->allocations[space], next));) {
            next = entry->base + 1;
            if (entry->scope == scope)
                drop(process, space, entry);
        }
    }
    unlock_memory(process);
}

void allocation_map(uintptr_t address, uint64_t size, uintptr_t backing, uintptr_t scope)
{
    static struct row_ref some_device = {.kind = CCT_ALLOC};
    struct process *process = address && size ? lock_memory() : NULL;
    if (!process)
        return;
    struct allocation *memory = find(process, (struct allocation_key){SPACE_HANDLES, backing});
    if (memory)
        memory->references++;
    insert(process, SPACE_POINTERS,
           (struct allocation){.base = address,
                               .size = size,
                               .owner = memory ? memory->owner : &some_device,
                               .scope = scope,
                               .backing = memory ? backing : 0});
    unlock_memory(process);
}

void allocation_unmap(uintptr_t address, uint64_t size)
{
    struct process *process = lock_memory();
    if (!process)
        return;
    drop_overlaps(process, SPACE_POINTERS, address, size);
    unlock_memory(process);
}

void allocation_retain(struct allocation_key key)
{
    struct process *process = lock_memory();
    if (!process)
        return;
    struct allocation *entry = find(process, key);
    if (entry) {
        entry->references++;
        entry->retains++;
    }
    unlock_memory(process);
}

bool allocation_undoes_retain(struct allocation_key key)
{
    struct process *process = lock_memory();
    if (!process)
        return false;
    struct allocation *entry = find(process, key);
    bool undoes = !entry || entry->retains > 0;
    if (entry && undoes)
        entry->retains--;
    unlock_memory(process);
    return undoes;
}

bool allocation_release_older(struct allocation_key key, uint64_t newest_serial)
{
    struct process *process = lock_memory();
    if (!process)
        return false;
    struct allocation *entry = find(process, key);
    bool last = entry && entry->serial <= newest_serial && --entry->references == 0;
    if (last)
        drop(process, key.space, entry);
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

const struct row_ref *allocation_owner_of(struct allocation_key key)
{
    struct process *process = process_current();
    if (!process)
        return NULL;
    struct address_map *map = &process->allocations[key.space];
    void *owner = NULL;
    if (!address_map_try_owner(map, key.address, &owner)) {
        if (!lock_memory())
            return NULL;
        const struct allocation *entry = address_map_overlap(map, key.address, 1);
        owner = entry ? entry->owner : NULL;
        unlock_memory(process);
    }
    return owner;
}

uint64_t allocation_site(uintptr_t address, const struct row_ref *owner)
{
    const struct row_ref *block =
        owner ? allocation_owner_of((struct allocation_key){SPACE_BLOCKS, address}) : NULL;
    return row_site(block ? block : owner);
}

/* The holder then is the first to have released the address since, or else the one that has it. */
const struct row_ref *allocation_owner_then(uintptr_t address, uint64_t ns)
{
    struct process *process = lock_memory();
    if (!process)
        return NULL;
    const struct allocation *live =
        address_map_overlap(&process->allocations[SPACE_POINTERS], address, 1);
    const struct row_ref *owner = live && live->bytes ? live->owner : NULL;
    for (uint64_t age = 1; age <= process->retired_count; age++) {
        const struct retired_allocation *old =
            &process->retired[(process->retired_count - age) % MAX_RETIRED_ALLOCATIONS];
        if (age > MAX_RETIRED_ALLOCATIONS)
            owner = NULL;
        if (age > MAX_RETIRED_ALLOCATIONS || old->released_ns < ns)
            break;
        if (address - old->base >= old->size)
            continue;
        /* Without a time, only an address that one context has held can be attributed. */
        bool ambiguous = ns == 0 && owner && owner != old->owner;
        owner = ambiguous ? NULL : old->owner;
        if (ambiguous)
            break;
    }
    unlock_memory(process);
    return owner;
}
