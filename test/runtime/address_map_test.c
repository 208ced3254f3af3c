/* The map of allocations, against a plain array. */
#include "test/unit/suites.h"

#include "lib/runtime/memory/address_map.h"

enum {
    ADDRESSES = 4096
};

static struct address_map map;
static char owners[ADDRESSES];

static void change_at_random(void *expected[ADDRESSES], uint64_t *seed, uint32_t first)
{
    struct allocation entry = {.base = first + random_below(seed, ADDRESSES - 20 - first),
                               .size = 1 + random_below(seed, 20)};
    entry.owner = &owners[entry.base];
    for (const struct allocation *old; (old = address_map_overlap(&map, entry.base, entry.size));) {
        memset(&expected[old->base], 0, old->size * sizeof *expected);
        address_map_remove(&map, old->base);
    }
    if (random_below(seed, 2) && address_map_insert(&map, &entry)) {
        for (uint64_t i = 0; i < entry.size; i++)
            expected[entry.base + i] = entry.owner;
    }
}

START_TEST(finds_the_owner_of_every_address)
{
    static void *expected[ADDRESSES];
    uint64_t seed = 1;
    int wrong = 0;
    for (int step = 0; step < 20000; step++) {
        change_at_random(expected, &seed, 0);
        for (uintptr_t address = 0; step % 100 == 0 && address < ADDRESSES; address++) {
            void *owner;
            wrong += !address_map_try_owner(&map, address, &owner) || owner != expected[address];
        }
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

static _Atomic bool stop;

static void *churn(void *unused)
{
    static void *expected[ADDRESSES];
    for (uint64_t seed = 2; !stop;)
        change_at_random(expected, &seed, 10);
    return unused;
}

START_TEST(a_lookup_beside_changes_is_right_or_says_that_it_failed)
{
    ck_assert(address_map_insert(&map, &(struct allocation){.base = 5, .size = 5, .owner = &map}));
    pthread_t thread;
    pthread_create(&thread, NULL, churn, NULL);
    int wrong = 0;
    for (int answers = 0; answers < 1000000 || map.version < 100000;) {
        void *owner;
        if (address_map_try_owner(&map, 7, &owner)) {
            answers++;
            wrong += owner != &map;
        }
    }
    stop = true;
    pthread_join(thread, NULL);
    ck_assert_int_eq(wrong, 0);
}
END_TEST

void add_address_map_tests(TCase *tests)
{
    tcase_add_test(tests, finds_the_owner_of_every_address);
    tcase_add_test(tests, a_lookup_beside_changes_is_right_or_says_that_it_failed);
}
