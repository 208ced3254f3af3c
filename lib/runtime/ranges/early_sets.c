/* A table in memory, which tells fewer ranges apart as it fills, as the profile's does. */
#include "lib/runtime/ranges/early_sets.h"

#include "cct/base/hash.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/ranges/range_sets.h"

enum {
    MAX_SETS = 12 * TALLY_SETS_IN_EIGHTH,
    MAX_CACHED = 1 << 16,
    OTHER_SET = 1,
};

struct early_set {
    uint32_t rest;
    enum cct_attribute_kind kind;
    const char *domain;
    const char *name;
};

static struct cct_lock lock;
/* A set never changes once it has been given out. */
static struct early_set *sets;
static uint32_t count;
static struct cct_map known;
static struct cct_arena names;

static uint64_t key_of(const char *domain, const char *name)
{
    return cct_hash_string((uintptr_t)domain, name);
}

static bool have_table(void)
{
    if (!sets && (sets = cct_pages_alloc(MAX_SETS * sizeof *sets))) {
        sets[OTHER_SET] = (struct early_set){0, CCT_PUSHED_RANGE, "", OTHER_NAME};
        count = OTHER_SET + 1;
    }
    return sets != NULL;
}

static uint32_t find_or_add(struct early_set set)
{
    uint64_t place = cct_halves(set.rest, set.kind);
    uint64_t key = key_of(set.domain, set.name);
    const struct cct_map_value *found = cct_map_find(&known, place, key);
    if (found)
        return found->id;
    size_t size = strlen(set.name) + 1;
    char *copy =
        count < MAX_SETS && cct_map_make_room(&known) ? cct_arena_alloc(&names, size) : NULL;
    if (!copy)
        return OTHER_SET | STAND_IN;
    set.name = memcpy(copy, set.name, size);
    sets[count] = set;
    cct_map_put(&known, place, key, (struct cct_map_value){.id = count});
    return count++;
}

__attribute__((noinline)) static uint32_t admit(struct cct_map *cache, struct early_set set,
                                                uint64_t key)
{
    KEEP_ERRNO;
    char room[RANGE_NAME_SIZE];
    gated_lock(&lock);
    struct admitted_name admitted =
        range_name_admit(NAME_OF_TALLY, count / TALLY_SETS_IN_EIGHTH, set.name, room);
    uint32_t mark = admitted.text == set.name ? 0 : STAND_IN;
    set.name = admitted.text;
    uint32_t id = have_table() ? find_or_add(set) | mark : 0;
    gated_unlock(&lock);
    if (id && admitted.is_kept && cache->count < MAX_CACHED)
        cct_map_put(cache, cct_halves(set.rest, set.kind), key, (struct cct_map_value){.id = id});
    return id;
}

uint32_t early_set_with(struct cct_map *cache, uint32_t rest, enum cct_attribute_kind kind,
                        const char *domain, const char *name)
{
    uint64_t key = key_of(domain, name);
    const struct cct_map_value *cached = cct_map_find(cache, cct_halves(rest, kind), key);
    return cached ? cached->id : admit(cache, (struct early_set){rest, kind, domain, name}, key);
}

uint32_t early_set_other(void)
{
    return sets ? OTHER_SET : 0;
}

uint32_t early_set_store(struct thread *thread, uint32_t set)
{
    return set ? range_set_admitted(thread, early_set_store(thread, sets[set].rest), sets[set].kind,
                                    sets[set].domain, sets[set].name)
               : 0;
}
