/* Disjoint address intervals in order. Changes are serialised by the caller; lookups take no lock.
 */
#ifndef RUNTIME_MEMORY_ADDRESS_MAP_H
#define RUNTIME_MEMORY_ADDRESS_MAP_H

#include "cct/base/pages.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

/* A zeroed map is empty. */
struct address_map {
    /* Odd during a change. Nodes are reused but never unmapped, so a racing lookup is harmless. */
    _Atomic uint64_t version;
    struct map_node *_Atomic root;
    struct map_node *spare;
    struct cct_arena arena;
};

struct allocation {
    uintptr_t base;
    uint64_t size;
    void *owner;
    /* For the map's user, and only valid under the lock that serialises changes. */
    uint64_t bytes;
    uint64_t serial;
    uint64_t references;
    /* Those of the references that the program took by retaining. */
    uint64_t retains;
    uintptr_t scope;
    uintptr_t backing;
    bool in_papi_set;
    /* It was made during a pause; and that has not ended, so its bytes are in no row yet. */
    bool is_from_pause;
    bool is_deferred;
    LIST_ENTRY(allocation) deferred;
};

/* `entry` must not be empty, nor overlap one in the map. Gives its copy, which never moves; NULL
 * when memory is short. */
struct allocation *address_map_insert(struct address_map *map, const struct allocation *entry);
void address_map_remove(struct address_map *map, uintptr_t base);
void address_map_set_owner(struct allocation *entry, void *owner);

/* An entry that overlaps [base, base + size), or NULL. Needs the lock; change neither its base,
 * its size nor its owner. */
struct allocation *address_map_overlap(struct address_map *map, uintptr_t base, uint64_t size);

/* The lowest entry that starts at `address` or above, or NULL. Needs the lock. */
struct allocation *address_map_from(struct address_map *map, uintptr_t address);

/* Without the lock: the owner of the entry around `address`, or NULL. False if a change got in the
 * way. */
bool address_map_try_owner(struct address_map *map, uintptr_t address, void **owner);

#endif
