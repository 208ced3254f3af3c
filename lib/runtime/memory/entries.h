/*
 * Keeps the maps of live allocations and the accounts in step. An entry is guarded by the lock of
 * its owner's account, and enters and leaves its map under that.
 */
#ifndef RUNTIME_MEMORY_ENTRIES_H
#define RUNTIME_MEMORY_ENTRIES_H

#include "lib/runtime/memory/account.h"
#include "lib/runtime/memory/address_map.h"

/* Device addresses and opaque handles may be equal numbers, so each has a map of its own. */
enum address_space {
    SPACE_POINTERS,
    SPACE_HANDLES,
    /* Parts of pointers' allocations, which the program's own pools give out. */
    SPACE_BLOCKS,
    SPACE_COUNT,
};

struct allocation {
    enum address_space space;
    uintptr_t base;
    uint64_t size;
    struct row_ref *owner;
    uint64_t bytes;
    uintptr_t scope;
    uintptr_t backing;
    bool is_from_pause;
};

struct entry {
    struct map_item item;
    struct allocation is;
    uint64_t serial;
    uint64_t references;
    /* Those of the references that the program took by retaining. */
    uint64_t retains;
    bool in_papi_set;
    /* Its pause has not ended, so its bytes are in no row yet. */
    bool is_deferred;
    LIST_ENTRY(entry) deferred;
};

/* These two need no claim, only a process that records. */
struct map_hit entries_overlap(enum address_space space, uintptr_t base, uint64_t size);
uint64_t entries_newest_serial(void);

/* Charges what was allocated in pauses that have ended. Without such, it is one load. */
void entries_adopt_deferred(void);

/* The rest are for a thread that has claimed its slot, and holds no entry. */

/* Locks an entry that overlaps [base, base + size), until it is left or dropped. NULL for none. */
struct entry *entry_hold(enum address_space space, uintptr_t base, uint64_t size);
void entry_leave(struct entry *entry);

/* Ends a held entry. False, with the loss counted, if it stays in its map without any bytes. */
bool entry_drop(struct entry *entry);

/* Gives a held entry, which stays so, to another of the thread's own rows. False if it cannot. */
bool entry_pass_on(struct entry *entry, struct row_ref *to);

/* Refused if another is in its way, unless it `replaces` those. A lack of memory is counted. */
enum map_outcome entries_add(const struct allocation *added, bool replaces);

bool entries_drop_overlaps(enum address_space space, uintptr_t base, uint64_t size);
void entries_drop_scope(uintptr_t scope);

#endif
