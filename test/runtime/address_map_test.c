/* The map of allocations, against a plain array. */
#include "test/unit/suites.h"

#include "lib/runtime/memory/address_map.h"

enum {
    ADDRESSES = 4096,
    LONGEST = 20,
    THREADS = 3,
};

static struct address_map map;

/* One thread's stretch of addresses, and what it has put there. */
struct region {
    uintptr_t start;
    uint64_t seed;
    struct map_editor editor;
    struct map_item items[ADDRESSES];
    struct map_item *expected[ADDRESSES];
    int wrong;
};

static void expect(struct region *region, uintptr_t base, uint64_t size, struct map_item *item)
{
    for (uint64_t i = 0; i < size; i++)
        region->expected[base - region->start + i] = item;
}

static void change_at_random(struct region *region)
{
    uint32_t offset = random_below(&region->seed, ADDRESSES - LONGEST);
    uintptr_t base = region->start + offset;
    uint64_t size = 1 + random_below(&region->seed, LONGEST);
    struct map_item *item = &region->items[offset];
    for (struct map_hit old; (old = address_map_overlap(&map, base, size)).item;) {
        region->wrong += address_map_insert(&map, &region->editor, base, size, item) != MAP_REFUSED;
        region->wrong += address_map_remove(&map, &region->editor, old.base) != MAP_CHANGED;
        expect(region, old.base, old.size, NULL);
    }
    region->wrong += address_map_remove(&map, &region->editor, base) != MAP_REFUSED;
    if (random_below(&region->seed, 2)) {
        item->owner = region;
        region->wrong += address_map_insert(&map, &region->editor, base, size, item) != MAP_CHANGED;
        expect(region, base, size, item);
    }
}

static void compare(struct region *region)
{
    for (uintptr_t offset = 0; offset < ADDRESSES; offset++) {
        struct map_item *item = region->expected[offset];
        struct map_hit hit = address_map_overlap(&map, region->start + offset, 1);
        region->wrong += hit.item != item || hit.owner != (item ? region : NULL);
        if (item == &region->items[offset])
            region->wrong += address_map_from(&map, region->start + offset).item != item;
    }
}

static void *churn(void *region)
{
    for (int step = 1; step <= 5000; step++) {
        change_at_random(region);
        if (step % 1000 == 0)
            compare(region);
    }
    return NULL;
}

START_TEST(every_thread_finds_what_it_has_put_there)
{
    static struct region regions[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < _i; i++) {
        regions[i].start = (uintptr_t)i * ADDRESSES;
        regions[i].seed = (uint64_t)i << 32U;
        pthread_create(&threads[i], NULL, churn, &regions[i]);
    }
    for (int i = 0; i < _i; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_int_eq(regions[i].wrong, 0);
    }
}
END_TEST

START_TEST(a_thread_uses_again_what_another_has_removed)
{
    static struct map_editor inserter;
    static struct map_editor remover;
    static struct map_item item;
    struct cct_arena warm = {0};
    for (int round = 0; round < 20; round++) {
        int changes = 0;
        for (uintptr_t base = 0; base < 1000; base++)
            changes += address_map_insert(&map, &inserter, base, 1, &item) == MAP_CHANGED;
        for (uintptr_t base = 0; base < 1000; base++)
            changes += address_map_remove(&map, &remover, base) == MAP_CHANGED;
        ck_assert_int_eq(changes, 2000);
        warm = round == 5 ? inserter.spares.arena : warm;
    }
    ck_assert(inserter.spares.arena.newest == warm.newest);
}
END_TEST

void add_address_map_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_thread_finds_what_it_has_put_there, 1, THREADS + 1);
    tcase_add_test(tests, a_thread_uses_again_what_another_has_removed);
}
