/* A treap under a sequence lock. Priorities are hashes of the bases, so it needs no random state.
 */
#include "lib/runtime/memory/address_map.h"

#include "cct/base/hash.h"

enum {
    /* Far above a treap's depth; it only ends a lookup that a change has led into a cycle. */
    LONGEST_LOOKUP = 256
};

typedef struct map_node *_Atomic map_link;

struct map_node {
    map_link left;
    map_link right;
    /* Copies of three fields of `entry`, for lookups without the lock. */
    _Atomic uintptr_t base;
    _Atomic uint64_t size;
    void *_Atomic owner;
    struct allocation entry;
};

static uint64_t priority(const struct map_node *node)
{
    return cct_hash_word(0, node->base);
}

static map_link *toward(struct map_node *node, uintptr_t address)
{
    return address < node->base ? &node->left : &node->right;
}

/* Divides `tree` between the children of `node`. */
static void split(struct map_node *tree, struct map_node *node)
{
    map_link *below = &node->left;
    map_link *above = &node->right;
    while (tree) {
        map_link **side = tree->base < node->base ? &below : &above;
        **side = tree;
        *side = toward(tree, node->base);
        tree = **side;
    }
    *below = NULL;
    *above = NULL;
}

static void join(map_link *link, struct map_node *below, struct map_node *above)
{
    while (below && above) {
        if (priority(below) > priority(above)) {
            *link = below;
            link = &below->right;
            below = *link;
        } else {
            *link = above;
            link = &above->left;
            above = *link;
        }
    }
    *link = below ? below : above;
}

struct allocation *address_map_insert(struct address_map *map, const struct allocation *entry)
{
    struct map_node *node = map->spare ? map->spare : cct_arena_alloc(&map->arena, sizeof *node);
    if (!node)
        return NULL;
    map->spare = node->left;
    map->version++;
    node->entry = *entry;
    node->base = entry->base;
    node->size = entry->size;
    node->owner = entry->owner;
    map_link *link = &map->root;
    while (*link && priority(*link) > priority(node))
        link = toward(*link, entry->base);
    split(*link, node);
    *link = node;
    map->version++;
    return &node->entry;
}

void address_map_remove(struct address_map *map, uintptr_t base)
{
    map_link *link = &map->root;
    struct map_node *node = *link;
    for (; node && node->base != base; node = *link)
        link = toward(node, base);
    if (!node)
        return;
    map->version++;
    join(link, node->left, node->right);
    node->left = map->spare;
    map->spare = node;
    map->version++;
}

void address_map_set_owner(struct allocation *entry, void *owner)
{
    struct map_node *node = (void *)((char *)entry - offsetof(struct map_node, entry));
    node->owner = entry->owner = owner;
}

struct allocation *address_map_overlap(struct address_map *map, uintptr_t base, uint64_t size)
{
    for (struct map_node *node = map->root; node; node = *toward(node, base)) {
        if (base - node->base < node->size || node->base - base < size)
            return &node->entry;
    }
    return NULL;
}

struct allocation *address_map_from(struct address_map *map, uintptr_t address)
{
    struct allocation *lowest = NULL;
    for (struct map_node *node = map->root; node;
         node = node->base < address ? node->right : node->left) {
        if (node->base >= address)
            lowest = &node->entry;
    }
    return lowest;
}

bool address_map_try_owner(struct address_map *map, uintptr_t address, void **owner)
{
    uint64_t version = map->version;
    struct map_node *node = map->root;
    for (int steps = 0; node && address - node->base >= node->size; steps++) {
        if (steps == LONGEST_LOOKUP)
            return false;
        node = *toward(node, address);
    }
    *owner = node ? node->owner : NULL;
    return version % 2 == 0 && map->version == version;
}
