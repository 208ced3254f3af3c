/* Keeps the maps of live allocations and the memory gauges in step, under one lock. */
#include "lib/runtime/memory/allocations.h"

#include <gpucct/gpucct.h>

#include "cct/base/clock.h"
#include "lib/runtime/memory/live_bytes.h"
#include "lib/runtime/process/process_local.h"
#include "lib/runtime/rows/papi.h"
#include "lib/runtime/thread/thread.h"

#include <errno.h>

enum {
    MAX_RETIRED_ALLOCATIONS = 65536
};

/* Managed memory that has been released, and whose migrations may yet be reported. */
struct retired_allocation {
    uintptr_t base;
    uint64_t size;
    uint64_t released_ns;
    const struct row_ref *owner;
};

struct memory {
    /* Guards changes to the rest, and to the gauges. */
    struct cct_lock lock;
    struct address_map maps[SPACE_COUNT];
    _Atomic uint64_t serial;
    LIST_HEAD(, allocation) deferred;
    /* A ring of MAX_RETIRED_ALLOCATIONS, or NULL. */
    struct retired_allocation *retired;
    uint64_t retired_count;
};

PROCESS_LOCAL(struct memory, own_memory)

/* So a peak is one of the recorded time, and has all that was held then. */
static void adopt_deferred(struct memory *memory)
{
    for (struct allocation *entry; !recording_paused && (entry = LIST_FIRST(&memory->deferred));) {
        LIST_REMOVE(entry, deferred);
        entry->is_deferred = false;
        live_bytes_adopt(entry->owner, (int64_t)entry->bytes);
    }
}

/* A thread that a signal has stopped in gpucct may hold the lock. The next to take it adopts. */
void allocation_end_pause(void)
{
    if (!process_writer() || (this_thread && this_thread->state == THREAD_BUSY) || papi_is_busy())
        return;
    cct_lock(&own_memory()->lock);
    adopt_deferred(own_memory());
    cct_unlock(&own_memory()->lock);
}

/* Claiming the thread keeps a signal handler from asking for the lock that we hold. */
static struct memory *lock_memory(void)
{
    if (!process_writer() || !thread_enter())
        return NULL;
    struct memory *memory = own_memory();
    cct_lock(&memory->lock);
    adopt_deferred(memory);
    return memory;
}

static void unlock_memory(struct memory *memory)
{
    adopt_deferred(memory);
    cct_unlock(&memory->lock);
    thread_leave(this_thread);
}

static struct allocation *find(struct memory *memory, struct allocation_key key)
{
    struct allocation *entry = address_map_overlap(&memory->maps[key.space], key.address, 1);
    return entry && entry->base == key.address ? entry : NULL;
}

static void retire(struct memory *memory, const struct allocation *entry)
{
    if (!memory->retired)
        memory->retired = cct_pages_alloc(MAX_RETIRED_ALLOCATIONS * sizeof *memory->retired);
    if (memory->retired)
        memory->retired[memory->retired_count++ % MAX_RETIRED_ALLOCATIONS] =
            (struct retired_allocation){entry->base, entry->size, cct_now_ns(), entry->owner};
}

static void drop_overlaps(struct memory *memory, enum address_space space, uintptr_t base,
                          uint64_t size);

static void drop(struct memory *memory, enum address_space space, const struct allocation *entry)
{
    struct row_ref *owner = entry->owner;
    struct allocation *backing =
        entry->backing ? find(memory, (struct allocation_key){SPACE_HANDLES, entry->backing})
                       : NULL;
    if (entry->is_deferred)
        LIST_REMOVE(entry, deferred);
    else
        live_bytes_change(owner, -(int64_t)entry->bytes);
    if (entry->in_papi_set)
        papi_hold(owner->context, false);
    if (space == SPACE_POINTERS)
        drop_overlaps(memory, SPACE_BLOCKS, entry->base, entry->size);
    if (owner->attributes.memory & CCT_MEMORY_MANAGED)
        retire(memory, entry);
    address_map_remove(&memory->maps[space], entry->base);
    if (backing && --backing->references == 0)
        drop(memory, SPACE_HANDLES, backing);
}

static void drop_overlaps(struct memory *memory, enum address_space space, uintptr_t base,
                          uint64_t size)
{
    for (const struct allocation *old;
         (old = address_map_overlap(&memory->maps[space], base, size));)
        drop(memory, space, old);
}

static void insert(struct memory *memory, enum address_space space, struct allocation added)
{
    struct row_ref *owner = added.owner;
    added.serial = ++memory->serial;
    added.references = 1;
    added.in_papi_set = (papi_extras & GPUCCT_PAPI_ALLOCATIONS) && added.bytes > 0 &&
                        owner->kind == CCT_ALLOC && !added.is_from_pause;
    added.is_deferred = added.is_from_pause;
    drop_overlaps(memory, space, added.base, added.size);
    struct allocation *entry = address_map_insert(&memory->maps[space], &added);
    if (!entry) {
        process_lose(CCT_LOSS_DROPPED, 1);
        return;
    }
    if (added.is_deferred)
        LIST_INSERT_HEAD(&memory->deferred, entry, deferred);
    else
        live_bytes_change(owner, (int64_t)added.bytes);
    if (added.in_papi_set)
        papi_hold(owner->context, true);
}

void allocation_add(struct allocation_key key, uint64_t bytes, struct holder holder,
                    uintptr_t scope)
{
    struct memory *memory = key.address && holder.row ? lock_memory() : NULL;
    if (!memory)
        return;
    insert(memory, key.space,
           (struct allocation){.base = key.address,
                               .size = key.space == SPACE_POINTERS && bytes > 0 ? bytes : 1,
                               .owner = holder.row,
                               .bytes = bytes,
                               .scope = scope,
                               .is_from_pause = holder.is_paused});
    unlock_memory(memory);
}

bool allocation_pass_on(struct allocation_key key, const struct row_ref *from, struct row_ref *to)
{
    struct memory *memory = lock_memory();
    if (!memory)
        return false;
    struct allocation *entry = find(memory, key);
    bool is_held = entry && entry->owner == from;
    if (is_held && !entry->is_deferred)
        live_bytes_move(entry->owner, to, (int64_t)entry->bytes);
    if (is_held)
        address_map_set_owner(entry, to);
    unlock_memory(memory);
    return is_held;
}

int allocation_add_block(uintptr_t base, uint64_t bytes, struct holder holder)
{
    struct memory *memory = holder.row ? lock_memory() : NULL;
    if (!memory)
        return -EIO;
    const struct allocation *whole = address_map_overlap(&memory->maps[SPACE_POINTERS], base, 1);
    int result = 0;
    if (!whole || bytes > whole->size - (base - whole->base))
        result = -ENOENT;
    else if (address_map_overlap(&memory->maps[SPACE_BLOCKS], base, bytes))
        result = -EEXIST;
    else
        insert(memory, SPACE_BLOCKS,
               (struct allocation){.base = base,
                                   .size = bytes,
                                   .owner = holder.row,
                                   .bytes = bytes,
                                   .is_from_pause = holder.is_paused});
    unlock_memory(memory);
    return result;
}

bool allocation_find(struct allocation_key key, struct allocation *copy)
{
    struct memory *memory = lock_memory();
    if (!memory)
        return false;
    const struct allocation *entry = address_map_overlap(&memory->maps[key.space], key.address, 1);
    bool found = entry && ((const struct row_ref *)entry->owner)->stored;
    if (found)
        *copy = *entry;
    unlock_memory(memory);
    return found;
}

void allocation_end_scope(uintptr_t scope)
{
    struct memory *memory = scope ? lock_memory() : NULL;
    if (!memory)
        return;
    for (enum address_space space = 0; space < SPACE_COUNT; space++) {
        uintptr_t next = 0;
        for (const struct allocation *entry;
             (entry = address_map_from(&memory->maps[space], next));) {
            next = entry->base + 1;
            if (entry->scope == scope)
                drop(memory, space, entry);
        }
    }
    unlock_memory(memory);
}

void allocation_map(uintptr_t address, uint64_t size, uintptr_t backing, uintptr_t scope)
{
    static struct row_ref some_device = {.kind = CCT_ALLOC};
    struct memory *memory = address && size ? lock_memory() : NULL;
    if (!memory)
        return;
    struct allocation *backer = find(memory, (struct allocation_key){SPACE_HANDLES, backing});
    if (backer)
        backer->references++;
    insert(memory, SPACE_POINTERS,
           (struct allocation){.base = address,
                               .size = size,
                               .owner = backer ? backer->owner : &some_device,
                               .scope = scope,
                               .backing = backer ? backing : 0,
                               .is_from_pause = backer && backer->is_from_pause});
    unlock_memory(memory);
}

void allocation_unmap(uintptr_t address, uint64_t size)
{
    struct memory *memory = lock_memory();
    if (!memory)
        return;
    drop_overlaps(memory, SPACE_POINTERS, address, size);
    unlock_memory(memory);
}

void allocation_retain(struct allocation_key key)
{
    struct memory *memory = lock_memory();
    if (!memory)
        return;
    struct allocation *entry = find(memory, key);
    if (entry) {
        entry->references++;
        entry->retains++;
    }
    unlock_memory(memory);
}

bool allocation_undoes_retain(struct allocation_key key)
{
    struct memory *memory = lock_memory();
    if (!memory)
        return false;
    struct allocation *entry = find(memory, key);
    bool undoes = !entry || entry->retains > 0;
    if (entry && undoes)
        entry->retains--;
    unlock_memory(memory);
    return undoes;
}

bool allocation_release_older(struct allocation_key key, uint64_t newest_serial)
{
    struct memory *memory = lock_memory();
    if (!memory)
        return false;
    struct allocation *entry = find(memory, key);
    bool last = entry && entry->serial <= newest_serial && --entry->references == 0;
    if (last)
        drop(memory, key.space, entry);
    unlock_memory(memory);
    return last;
}

bool allocation_release(struct allocation_key key)
{
    return allocation_release_older(key, UINT64_MAX);
}

uint64_t allocation_newest_serial(void)
{
    struct memory *memory = process_writer() ? own_memory() : NULL;
    return memory ? memory->serial : 0;
}

const struct row_ref *allocation_owner_of(struct allocation_key key)
{
    struct memory *memory = process_writer() ? own_memory() : NULL;
    if (!memory)
        return NULL;
    struct address_map *map = &memory->maps[key.space];
    void *owner = NULL;
    if (!address_map_try_owner(map, key.address, &owner)) {
        if (!lock_memory())
            return NULL;
        const struct allocation *entry = address_map_overlap(map, key.address, 1);
        owner = entry ? entry->owner : NULL;
        unlock_memory(memory);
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
    struct memory *memory = lock_memory();
    if (!memory)
        return NULL;
    const struct allocation *live = address_map_overlap(&memory->maps[SPACE_POINTERS], address, 1);
    const struct row_ref *owner = live && live->bytes ? live->owner : NULL;
    for (uint64_t age = 1; age <= memory->retired_count; age++) {
        const struct retired_allocation *old =
            &memory->retired[(memory->retired_count - age) % MAX_RETIRED_ALLOCATIONS];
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
    unlock_memory(memory);
    return owner;
}
