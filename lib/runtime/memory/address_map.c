/* A treap under a sequence lock. Priorities are hashes of the bases, so it needs no random state.
 */
#include "lib/runtime/memory/address_map.h"

#include "cct/base/hash.h"

enum {
    /* Far above a treap's depth; it only ends a lookup that a change has led into a cycle. */
    LONGEST_LOOKUP = 256
};

typedef struct range_node *_Atomic range_link;

struct range_node {
    range_link left;
    range_link right;
    /* Copies of three fields of `range`, for lookups without the lock. */
    _Atomic uintptr_t base;
    _Atomic uint64_t size;
    void *_Atomic owner;
    struct range range;
};

static uint64_t priority(const struct range_node *node)
{
    return cct_hash_word(0, node->base);
}

static range_link *toward(struct range_node *node, uintptr_t address)
{
    return address < node->base ? &node->left : &node->right;
}

/* Divides `tree` between the children of `node`. */
static void split(struct range_node *tree, struct range_node *node)
{
    range_link *below = &node->left;
    range_link *above = &node->right;
    while (tree) {
        range_link **side = tree->base < node->base ? &below : &above;
        **side = tree;
        *side = toward(tree, node->base);
        tree = **side;
    }
    *below = NULL;
    *above = NULL;
}

static void join(range_link *link, struct range_node *below, struct range_node *above)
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

bool address_map_insert(struct address_map *map, const struct range *range)
{
    struct range_node *node = map->spare ? map->spare : cct_arena_alloc(&map->arena, sizeof *node);
    if (!node)
        return false;
    map->spare = node->left;
    map->version++;
    node->range = *range;
    node->base = range->base;
    node->size = range->size;
    node->owner = range->owner;
    range_link *link = &map->root;
    while (*link && priority(*link) > priority(node))
        link = toward(*link, range->base);
    split(*link, node);
    *link = node;
    map->version++;
    return true;
}

void address_map_remove(struct address_map *map, uintptr_t base)
{
    range_link *link = &map->root;
    struct range_node *node = *link;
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

struct range *address_map_overlap(struct address_map *map, uintptr_t base, uint64_t size)
{
    for (struct range_node *node = map->root; node; node = *toward(node, base)) {
        if (base - node->base < node->size || node->base - base < size)
            return &node->range;
    }
    return NULL;
}

struct range *address_map_from(struct address_map *map, uintptr_t address)
{
    struct range *lowest = NULL;
    for (struct range_node *node = map->root; node;
         node = node->base < address ? node->right : node->left) {
        if (node->base >= address)
            lowest = &node->range;
    }
    return lowest;
}

bool address_map_try_owner(struct address_map *map, uintptr_t address, void **owner)
{
    uint64_t version = map->version;
    struct range_node *node = map->root;
    for (int steps = 0; node && address - node->base >= node->size; steps++) {
        if (steps == LONGEST_LOOKUP)
            return false;
        node = *toward(node, address);
    }
    *owner = node ? node->owner : NULL;
    return version % 2 == 0 && map->version == version;
}
