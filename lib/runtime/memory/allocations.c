/* What each kind of call does to the entries. */
#include "lib/runtime/memory/allocations.h"

#include "lib/runtime/memory/retired.h"
#include "lib/runtime/rows/papi.h"
#include "lib/runtime/thread/thread.h"

#include <errno.h>

/* Owns the addresses whose memory nobody is known to have allocated. */
PROCESS_LOCAL(struct row_ref *_Atomic, some_device)

/* A thread that a signal has stopped in gpucct may hold a lock. The next to enter adopts. */
void allocation_end_pause(void)
{
    if (process_writer() && !(this_thread && this_thread->state == THREAD_BUSY) && !papi_is_busy())
        entries_adopt_deferred();
}

/* Claiming the thread keeps a signal handler from asking for a lock that we hold. */
static bool enter(void)
{
    if (!process_writer() || !thread_enter())
        return false;
    entries_adopt_deferred();
    return true;
}

static void leave(void)
{
    entries_adopt_deferred();
    thread_leave(this_thread);
}

/* Enters, and holds the entry around an address. Unless that gives NULL, let_go must follow. */
static struct entry *hold_around(struct allocation_key key)
{
    if (!enter())
        return NULL;
    struct entry *entry = entry_hold(key.space, key.address, 1);
    if (!entry)
        leave();
    return entry;
}

static void let_go(struct entry *entry)
{
    entry_leave(entry);
    leave();
}

/* The same for one that starts there. */
static struct entry *hold(struct allocation_key key)
{
    struct entry *entry = hold_around(key);
    if (!entry || entry->is.base == key.address)
        return entry;
    let_go(entry);
    return NULL;
}

void allocation_add(struct allocation_key key, uint64_t bytes, struct holder holder,
                    uintptr_t scope)
{
    if (!key.address || !holder.row || !enter())
        return;
    entries_add(&(struct allocation){.space = key.space,
                                     .base = key.address,
                                     .size = key.space == SPACE_POINTERS && bytes > 0 ? bytes : 1,
                                     .owner = holder.row,
                                     .bytes = bytes,
                                     .scope = scope,
                                     .is_from_pause = holder.is_paused},
                true);
    leave();
}

bool allocation_pass_on(struct allocation_key key, const struct row_ref *from, struct row_ref *to)
{
    struct entry *entry = hold(key);
    if (!entry)
        return false;
    bool has_passed = entry->is.owner == from && entry_pass_on(entry, to);
    let_go(entry);
    return has_passed;
}

int allocation_add_block(uintptr_t base, uint64_t bytes, struct holder holder)
{
    if (!holder.row || !enter())
        return -EIO;
    struct map_hit whole = entries_overlap(SPACE_POINTERS, base, 1);
    struct allocation block = {.space = SPACE_BLOCKS,
                               .base = base,
                               .size = bytes,
                               .owner = holder.row,
                               .bytes = bytes,
                               .is_from_pause = holder.is_paused};
    int result = 0;
    if (!whole.item || bytes > whole.size - (base - whole.base))
        result = -ENOENT;
    else if (entries_add(&block, false) == MAP_REFUSED)
        result = -EEXIST;
    leave();
    return result;
}

bool allocation_find(struct allocation_key key, struct allocation *copy)
{
    struct entry *entry = hold_around(key);
    if (!entry)
        return false;
    *copy = entry->is;
    let_go(entry);
    return copy->owner->stored != NULL;
}

void allocation_end_scope(uintptr_t scope)
{
    if (!scope || !enter())
        return;
    entries_drop_scope(scope);
    leave();
}

/* NULL when memory is short. */
static struct row_ref *unknown_owner(void)
{
    struct row_ref *known = *some_device();
    struct row_ref *made = known ? NULL : cct_arena_alloc(&this_thread->arena, sizeof *made);
    if (!made)
        return known;
    made->kind = CCT_ALLOC;
    return atomic_compare_exchange_strong(some_device(), &known, made) ? made : known;
}

void allocation_map(uintptr_t address, uint64_t size, uintptr_t backing, uintptr_t scope)
{
    if (!address || !size || !enter())
        return;
    struct allocation mapping = {SPACE_POINTERS, address, size, .scope = scope};
    struct entry *backer = entry_hold(SPACE_HANDLES, backing, 1);
    if (backer) {
        backer->references++;
        mapping.owner = backer->is.owner;
        mapping.backing = backing;
        mapping.is_from_pause = backer->is.is_from_pause;
        entry_leave(backer);
    } else {
        mapping.owner = unknown_owner();
    }
    if (mapping.owner)
        entries_add(&mapping, true);
    else
        process_lose(CCT_LOSS_DROPPED, 1);
    leave();
}

void allocation_unmap(uintptr_t address, uint64_t size)
{
    if (!enter())
        return;
    entries_drop_overlaps(SPACE_POINTERS, address, size);
    leave();
}

void allocation_retain(struct allocation_key key)
{
    struct entry *entry = hold(key);
    if (!entry)
        return;
    entry->references++;
    entry->retains++;
    let_go(entry);
}

bool allocation_undoes_retain(struct allocation_key key)
{
    if (!enter())
        return false;
    struct entry *entry = entry_hold(key.space, key.address, 1);
    bool undoes = !entry || entry->retains > 0;
    if (entry) {
        entry->retains -= undoes;
        entry_leave(entry);
    }
    leave();
    return undoes;
}

bool allocation_release_older(struct allocation_key key, uint64_t newest_serial)
{
    struct entry *entry = hold(key);
    if (!entry)
        return false;
    bool is_last = entry->serial <= newest_serial && --entry->references == 0;
    if (is_last)
        entry_drop(entry);
    else
        entry_leave(entry);
    leave();
    return is_last;
}

bool allocation_release(struct allocation_key key)
{
    return allocation_release_older(key, UINT64_MAX);
}

uint64_t allocation_newest_serial(void)
{
    return process_writer() ? entries_newest_serial() : 0;
}

const struct row_ref *allocation_owner_of(struct allocation_key key)
{
    return process_writer() ? entries_overlap(key.space, key.address, 1).owner : NULL;
}

uint64_t allocation_site(uintptr_t address, const struct row_ref *owner)
{
    const struct row_ref *block =
        owner ? allocation_owner_of((struct allocation_key){SPACE_BLOCKS, address}) : NULL;
    return row_site(block ? block : owner);
}

const struct row_ref *allocation_owner_then(uintptr_t address, uint64_t ns)
{
    if (!enter())
        return NULL;
    struct entry *live = entry_hold(SPACE_POINTERS, address, 1);
    const struct row_ref *holder = live && live->is.bytes ? live->is.owner : NULL;
    if (live)
        entry_leave(live);
    leave();
    return retired_owner_then(address, ns, holder);
}
