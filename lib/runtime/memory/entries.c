/*
 * Locks are taken in this order: that of adoption, an allocation's account, a block's account. Only
 * a row's own thread takes two accounts of allocations.
 */
#include "lib/runtime/memory/entries.h"

#include <gpucct/gpucct.h>

#include "lib/runtime/memory/retired.h"
#include "lib/runtime/rows/papi.h"
#include "lib/runtime/thread/thread.h"

struct entries {
    _Atomic uint64_t serial;
    struct address_map maps[SPACE_COUNT];
    struct spare_pool pool;
};

/* The accounts that have memory from a pause. Each counts until all of that has been charged. */
struct deferrals {
    struct cct_lock adoption;
    struct account *_Atomic newest;
    _Atomic uint32_t count;
};

struct own_stock {
    struct spares entries;
    struct map_editor editor;
};

PROCESS_LOCAL(struct entries, all)
PROCESS_LOCAL(struct deferrals, deferrals)
SLOT_LOCAL(struct own_stock, stock_of)

struct map_hit entries_overlap(enum address_space space, uintptr_t base, uint64_t size)
{
    return address_map_overlap(&all()->maps[space], base, size);
}

uint64_t entries_newest_serial(void)
{
    return all()->serial;
}

static void list_account(struct account *account)
{
    account->is_listed = true;
    deferrals()->count++;
    account->next_listed = deferrals()->newest;
    while (!atomic_compare_exchange_weak(&deferrals()->newest, &account->next_listed, account))
        continue;
}

static void defer(struct account *account, struct entry *entry)
{
    LIST_INSERT_HEAD(&account->deferred, entry, deferred);
    if (entry->is.bytes > 0)
        account_expect(account);
    if (!account->is_listed)
        list_account(account);
}

static void adopt(struct account *account)
{
    account_lock(account);
    for (struct entry *entry; !recording_paused && (entry = LIST_FIRST(&account->deferred));) {
        LIST_REMOVE(entry, deferred);
        entry->is_deferred = false;
        account_adopt(account, (int64_t)entry->is.bytes);
    }
    account->is_listed = false;
    if (!LIST_EMPTY(&account->deferred))
        list_account(account);
    account_unlock(account);
    deferrals()->count--;
}

/* Other threads wait for it, so a peak is one of the recorded time, and has all that was held. */
void entries_adopt_deferred(void)
{
    if (deferrals()->count == 0 || recording_paused)
        return;
    cct_lock(&deferrals()->adoption);
    for (struct account *account = atomic_exchange(&deferrals()->newest, NULL), *next; account;
         account = next) {
        next = account->next_listed;
        adopt(account);
    }
    cct_unlock(&deferrals()->adoption);
}

static void set_owner(struct entry *entry, struct row_ref *owner)
{
    atomic_store_explicit(&entry->item.owner, owner, memory_order_release);
}

/* Before the lock is had, the entry may end and be used again. Its owner changes only under that.
 */
struct entry *entry_hold(enum address_space space, uintptr_t base, uint64_t size)
{
    for (struct map_hit hit; (hit = entries_overlap(space, base, size)).item;) {
        struct entry *entry = (struct entry *)hit.item;
        struct account *account = ((struct row_ref *)hit.owner)->account;
        account_lock(account);
        if (entry->item.owner == hit.owner && entry->is.space == space &&
            entry->is.base == hit.base && entry->is.size == hit.size)
            return entry;
        account_unlock(account);
    }
    return NULL;
}

void entry_leave(struct entry *entry)
{
    account_unlock(entry->is.owner->account);
}

static void hold_in_papi_set(const struct entry *entry, bool begins)
{
    DEFER_CANCELLATION;
    papi_hold(entry->is.owner->context, begins);
}

static void discharge(struct entry *entry)
{
    struct allocation *is = &entry->is;
    if (entry->is_deferred)
        LIST_REMOVE(entry, deferred);
    else
        account_change(is->owner->account, -(int64_t)is->bytes);
    if (entry->in_papi_set)
        hold_in_papi_set(entry, false);
    if (is->space == SPACE_POINTERS)
        entries_drop_overlaps(SPACE_BLOCKS, is->base, is->size);
    if (is->owner->attributes.memory & CCT_MEMORY_MANAGED)
        retired_add(is->base, is->size, is->owner);
    is->bytes = is->backing = 0;
    entry->is_deferred = entry->in_papi_set = false;
}

static void release_backing(uintptr_t handle)
{
    struct entry *backing = entry_hold(SPACE_HANDLES, handle, 1);
    if (backing && --backing->references == 0)
        entry_drop(backing);
    else if (backing)
        entry_leave(backing);
}

/* Its bytes go first, so that whoever gets its address next is never counted beside them. */
bool entry_drop(struct entry *entry)
{
    struct own_stock *stock = stock_of(this_thread);
    struct account *account = entry->is.owner->account;
    uintptr_t backing = entry->is.backing;
    discharge(entry);
    bool is_gone = address_map_remove(&all()->maps[entry->is.space], &stock->editor,
                                      entry->is.base) == MAP_CHANGED;
    if (is_gone) {
        set_owner(entry, NULL);
        spares_give(&stock->entries, &all()->pool, &entry->item.spare);
    }
    account_unlock(account);
    if (!is_gone)
        process_lose_detail();
    if (backing)
        release_backing(backing);
    return is_gone;
}

bool entries_drop_overlaps(enum address_space space, uintptr_t base, uint64_t size)
{
    for (struct entry *old; (old = entry_hold(space, base, size));) {
        if (!entry_drop(old))
            return false;
    }
    return true;
}

void entries_drop_scope(uintptr_t scope)
{
    for (enum address_space space = 0; space < SPACE_COUNT; space++) {
        for (struct map_hit hit = address_map_from(&all()->maps[space], 0); hit.item;
             hit = address_map_from(&all()->maps[space], hit.base + 1)) {
            struct entry *entry = entry_hold(space, hit.base, 1);
            if (entry && entry->is.scope == scope)
                entry_drop(entry);
            else if (entry)
                entry_leave(entry);
        }
    }
}

bool entry_pass_on(struct entry *entry, struct row_ref *to)
{
    struct account *from = entry->is.owner->account;
    struct account *account = account_of(to, &this_thread->arena);
    if (!account)
        return false;
    account_lock(account);
    if (entry->is_deferred) {
        LIST_REMOVE(entry, deferred);
        defer(account, entry);
    } else {
        account_move(from, account, (int64_t)entry->is.bytes);
    }
    entry->is.owner = to;
    set_owner(entry, to);
    account_unlock(from);
    return true;
}

static void charge(struct account *account, struct entry *entry)
{
    const struct allocation *is = &entry->is;
    entry->serial = ++all()->serial;
    entry->references = 1;
    entry->retains = 0;
    entry->in_papi_set = (papi_extras & GPUCCT_PAPI_ALLOCATIONS) && is->bytes > 0 &&
                         is->owner->kind == CCT_ALLOC && !is->is_from_pause;
    entry->is_deferred = is->is_from_pause;
    if (entry->is_deferred)
        defer(account, entry);
    else
        account_change(account, (int64_t)is->bytes);
    if (entry->in_papi_set)
        hold_in_papi_set(entry, true);
}

static enum map_outcome try_to_add(const struct allocation *added)
{
    struct own_stock *stock = stock_of(this_thread);
    struct account *account = account_of(added->owner, &this_thread->arena);
    struct entry *entry =
        account ? spares_take(&stock->entries, &all()->pool, sizeof *entry) : NULL;
    if (!entry)
        return MAP_LACKS_MEMORY;
    account_lock(account);
    entry->is = *added;
    set_owner(entry, added->owner);
    enum map_outcome outcome = address_map_insert(&all()->maps[added->space], &stock->editor,
                                                  added->base, added->size, &entry->item);
    if (outcome == MAP_CHANGED) {
        charge(account, entry);
    } else {
        set_owner(entry, NULL);
        spares_give(&stock->entries, &all()->pool, &entry->item.spare);
    }
    account_unlock(account);
    return outcome;
}

enum map_outcome entries_add(const struct allocation *added, bool replaces)
{
    enum map_outcome outcome = try_to_add(added);
    while (outcome == MAP_REFUSED && replaces)
        outcome = entries_drop_overlaps(added->space, added->base, added->size) ? try_to_add(added)
                                                                                : MAP_LACKS_MEMORY;
    if (outcome == MAP_LACKS_MEMORY)
        process_lose(CCT_LOSS_DROPPED, 1);
    return outcome;
}
