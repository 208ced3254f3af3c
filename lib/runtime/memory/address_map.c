/*
 * A treap whose nodes never change while they are in it. A change copies the nodes on its path, and
 * swaps in the new root unless another change has come first. The old nodes are used again at once,
 * so whatever a thread has read counts only if the root is still the same afterwards.
 */
#include "lib/runtime/memory/address_map.h"

#include "cct/base/hash.h"

typedef struct map_node *_Atomic map_link;

/* Nodes pass between threads, so each has a cache line of its own. */
struct map_node {
    alignas(SPARES_ALIGNMENT) struct spare spare;
    map_link left;
    map_link right;
    _Atomic uintptr_t base;
    _Atomic uint64_t size;
    struct map_item *_Atomic item;
};

/* A thread that reads this from a reused node then also sees the root that has let it go. */
#define SET(field, value) atomic_store_explicit(&(field), value, memory_order_release)

/* A hash, so that the map needs no random state. */
static uint64_t priority(uintptr_t base)
{
    return cct_hash_word(0, base);
}

static map_link *toward(struct map_node *node, uintptr_t address)
{
    return address < node->base ? &node->left : &node->right;
}

static bool overlaps(const struct map_node *node, uintptr_t base, uint64_t size)
{
    uintptr_t start = node->base;
    return base - start < node->size || start - base < size;
}

static bool is_still(const struct address_map *map, struct cct_pair root)
{
    return cct_pairs_are_equal(cct_pair_load(&map->root), root);
}

static struct map_node *begin(struct map_editor *editor, struct address_map *map)
{
    editor->map = map;
    editor->count = 0;
    editor->seen_root = cct_pair_load(&map->root);
    return (struct map_node *)editor->seen_root.value;
}

/* Puts a new node at `link`, as a copy of `replaced` unless that is NULL. NULL if it cannot. */
static struct map_node *place(struct map_editor *editor, map_link *link, struct map_node *replaced)
{
    struct map_node *node = editor->count < ADDRESS_MAP_LONGEST_WALK
                                ? spares_take(&editor->spares, &editor->map->nodes, sizeof *node)
                                : NULL;
    if (!node)
        return NULL;
    editor->steps[editor->count].made = node;
    editor->steps[editor->count++].replaced = replaced;
    if (replaced) {
        SET(node->left, replaced->left);
        SET(node->right, replaced->right);
        SET(node->base, replaced->base);
        SET(node->size, replaced->size);
        SET(node->item, replaced->item);
    }
    SET(*link, node);
    return node;
}

/* False if another change has come first, so that the outcome means nothing. */
static bool finish(struct map_editor *editor, enum map_outcome outcome)
{
    struct address_map *map = editor->map;
    struct cct_pair root = {(intptr_t)editor->root, editor->seen_root.version + 1};
    bool holds = outcome == MAP_CHANGED ? cct_pair_replace(&map->root, editor->seen_root, root)
                                        : is_still(map, editor->seen_root);
    bool has_changed = holds && outcome == MAP_CHANGED;
    for (uint32_t i = 0; i < editor->count; i++) {
        struct map_node *node = has_changed ? editor->steps[i].replaced : editor->steps[i].made;
        if (node)
            spares_give(&editor->spares, &map->nodes, &node->spare);
    }
    return holds;
}

/* Divides `tree` between the children of `added`. */
static enum map_outcome split(struct map_editor *editor, struct map_node *tree,
                              struct map_node *added)
{
    uintptr_t base = added->base;
    map_link *below = &added->left;
    map_link *above = &added->right;
    while (tree) {
        if (overlaps(tree, base, added->size))
            return MAP_REFUSED;
        map_link **side = tree->base < base ? &below : &above;
        struct map_node *copy = place(editor, *side, tree);
        if (!copy)
            return MAP_LACKS_MEMORY;
        *side = toward(copy, base);
        tree = **side;
    }
    SET(*below, NULL);
    SET(*above, NULL);
    return MAP_CHANGED;
}

/* Both neighbours of the new interval lie on the path to its base, so no overlap is missed. */
static enum map_outcome try_insert(struct map_editor *editor, struct map_node *node, uintptr_t base,
                                   uint64_t size, struct map_item *item)
{
    map_link *link = &editor->root;
    for (; node && priority(node->base) > priority(base); node = *link) {
        if (overlaps(node, base, size))
            return MAP_REFUSED;
        struct map_node *copy = place(editor, link, node);
        if (!copy)
            return MAP_LACKS_MEMORY;
        link = toward(copy, base);
    }
    struct map_node *added = place(editor, link, NULL);
    if (!added)
        return MAP_LACKS_MEMORY;
    SET(added->base, base);
    SET(added->size, size);
    SET(added->item, item);
    return split(editor, node, added);
}

enum map_outcome address_map_insert(struct address_map *map, struct map_editor *editor,
                                    uintptr_t base, uint64_t size, struct map_item *item)
{
    enum map_outcome outcome;
    do
        outcome = try_insert(editor, begin(editor, map), base, size, item);
    while (!finish(editor, outcome));
    return outcome;
}

static enum map_outcome join(struct map_editor *editor, map_link *link, struct map_node *below,
                             struct map_node *above)
{
    while (below && above) {
        bool is_below = priority(below->base) > priority(above->base);
        struct map_node **top = is_below ? &below : &above;
        struct map_node *copy = place(editor, link, *top);
        if (!copy)
            return MAP_LACKS_MEMORY;
        link = is_below ? &copy->right : &copy->left;
        *top = *link;
    }
    SET(*link, below ? below : above);
    return MAP_CHANGED;
}

static enum map_outcome try_remove(struct map_editor *editor, struct map_node *node, uintptr_t base,
                                   struct map_node **removed)
{
    map_link *link = &editor->root;
    for (; node && node->base != base; node = *link) {
        struct map_node *copy = place(editor, link, node);
        if (!copy)
            return MAP_LACKS_MEMORY;
        link = toward(copy, base);
    }
    *removed = node;
    return node ? join(editor, link, node->left, node->right) : MAP_REFUSED;
}

enum map_outcome address_map_remove(struct address_map *map, struct map_editor *editor,
                                    uintptr_t base)
{
    enum map_outcome outcome;
    struct map_node *removed = NULL;
    do
        outcome = try_remove(editor, begin(editor, map), base, &removed);
    while (!finish(editor, outcome));
    if (outcome == MAP_CHANGED)
        spares_give(&editor->spares, &map->nodes, &removed->spare);
    return outcome;
}

static struct map_hit hit_of(const struct map_node *node)
{
    struct map_item *item = node ? node->item : NULL;
    return item ? (struct map_hit){node->base, node->size, item, item->owner} : (struct map_hit){0};
}

struct map_hit address_map_overlap(const struct address_map *map, uintptr_t base, uint64_t size)
{
    for (;;) {
        struct cct_pair root = cct_pair_load(&map->root);
        struct map_node *node = (struct map_node *)root.value;
        for (int steps = 0; node && !overlaps(node, base, size); steps++)
            node = steps < ADDRESS_MAP_LONGEST_WALK ? *toward(node, base) : NULL;
        struct map_hit hit = hit_of(node);
        if (is_still(map, root))
            return hit;
    }
}

struct map_hit address_map_from(const struct address_map *map, uintptr_t address)
{
    for (;;) {
        struct cct_pair root = cct_pair_load(&map->root);
        const struct map_node *node = (struct map_node *)root.value;
        const struct map_node *lowest = NULL;
        for (int steps = 0; node && steps < ADDRESS_MAP_LONGEST_WALK; steps++) {
            bool is_above = node->base >= address;
            lowest = is_above ? node : lowest;
            node = is_above ? node->left : node->right;
        }
        struct map_hit hit = hit_of(lowest);
        if (is_still(map, root))
            return hit;
    }
}
