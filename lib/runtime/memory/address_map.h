/* Disjoint address intervals in order. Neither a change nor a lookup takes a lock or waits. */
#ifndef RUNTIME_MEMORY_ADDRESS_MAP_H
#define RUNTIME_MEMORY_ADDRESS_MAP_H

#include "lib/runtime/memory/spares.h"

enum {
    /* Far above a treap's depth; it only ends a walk that a change has led into a cycle. */
    ADDRESS_MAP_LONGEST_WALK = 256
};

/* A zeroed map is empty. */
struct address_map {
    struct cct_shared_pair root;
    struct spare_pool nodes;
};

/* The start of what the map's user keeps for an interval. It must stay readable for ever. */
struct map_item {
    struct spare spare;
    /* Set it before the insertion, and clear it only after the removal. */
    void *_Atomic owner;
};

/* What the map had at one moment. All is zero if it had nothing there. */
struct map_hit {
    uintptr_t base;
    uint64_t size;
    struct map_item *item;
    void *owner;
};

/* What one thread needs to change maps. It begins zeroed. */
struct map_editor {
    struct spares spares;
    struct address_map *map;
    struct cct_pair seen_root;
    struct map_node *_Atomic root;
    /* The nodes of the change under way, and those whose places they take; NULL for none. */
    uint32_t count;
    struct {
        struct map_node *made;
        struct map_node *replaced;
    } steps[ADDRESS_MAP_LONGEST_WALK];
};

enum map_outcome {
    MAP_CHANGED,
    /* An interval is in the way of an insertion, or none is there to remove. */
    MAP_REFUSED,
    MAP_LACKS_MEMORY,
};

/* `size` is not 0. */
enum map_outcome address_map_insert(struct address_map *map, struct map_editor *editor,
                                    uintptr_t base, uint64_t size, struct map_item *item);
enum map_outcome address_map_remove(struct address_map *map, struct map_editor *editor,
                                    uintptr_t base);

/* An interval that overlaps [base, base + size). */
struct map_hit address_map_overlap(const struct address_map *map, uintptr_t base, uint64_t size);

/* The lowest interval that starts at `address` or above. */
struct map_hit address_map_from(const struct address_map *map, uintptr_t address);

#endif
