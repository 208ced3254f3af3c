/* Counts the names of each family, and the different numbers in each of its places. */
#include "lib/common/text/families.h"

#include "cct/base/hash.h"

enum {
    COUNTLESS = MANY_NUMBERS + 1
};

struct family {
    uint32_t names;
    /* They stop at COUNTLESS. */
    uint8_t numbers[NUMBER_PLACES];
};

static const struct cct_map_value present = {.id = 1};

bool families_have(const struct families *families, const char *name)
{
    return cct_map_find(&families->names, cct_hash_string(0, name), 0) != NULL;
}

static struct family *find_family(const struct families *families, uint64_t key)
{
    const struct cct_map_value *known = cct_map_find(&families->families, key, 0);
    return known ? known->pointer : NULL;
}

bool families_have_kin(const struct families *families, const char *name)
{
    return find_family(families, family_of(name)) != NULL;
}

static struct family *add_family(struct families *families, uint64_t key)
{
    struct family *family = cct_arena_alloc(&families->arena, sizeof *family);
    struct cct_map_value value = {.id = 1, .pointer = family};
    return family && cct_map_put(&families->families, key, 0, value) ? family : NULL;
}

static bool count_numbers(struct families *families, const char *name)
{
    uint64_t key = family_of(name);
    struct family *family = find_family(families, key);
    if (!family && !(family = add_family(families, key)))
        return false;
    family->names++;
    for (struct name_number number = {0}; (number = next_number(name, number)).start;) {
        uint8_t *count = &family->numbers[number.place];
        uint64_t value = cct_hash_bytes(number.place, number.start, number.length);
        if (is_counter(name, number))
            *count = COUNTLESS;
        if (*count == COUNTLESS || cct_map_find(&families->numbers, key, value))
            continue;
        if (!cct_map_put(&families->numbers, key, value, present))
            return false;
        ++*count;
    }
    return true;
}

bool families_add(struct families *families, const char *name)
{
    bool has_numbers = next_number(name, (struct name_number){0}).start != NULL;
    return families_have(families, name) ||
           (cct_map_put(&families->names, cct_hash_string(0, name), 0, present) &&
            (!has_numbers || count_numbers(families, name)));
}

/* Of the places outside `counters`: the one with the most numbers, and how many names they make. */
static unsigned widest_place(const struct family *family, uint32_t counters, double *combinations)
{
    unsigned widest = 0;
    unsigned most = 0;
    *combinations = 1;
    for (unsigned place = 0; place < NUMBER_PLACES && family->numbers[place]; place++) {
        unsigned count = counters >> place & 1U ? 1 : family->numbers[place];
        *combinations *= count;
        widest = count > most ? place : widest;
        most = count > most ? count : most;
    }
    return widest;
}

uint32_t families_counters(const struct families *families, const char *name, unsigned most)
{
    const struct family *family = find_family(families, family_of(name));
    uint32_t counters = 0;
    for (unsigned place = 0; family && place < NUMBER_PLACES; place++)
        counters |= (uint32_t)(family->numbers[place] > most) << place;
    /* Several places of few numbers each can make as many names as a counter. */
    while (family && family->names > most * most) {
        double combinations;
        unsigned widest = widest_place(family, counters, &combinations);
        if (combinations <= most * most)
            break;
        counters |= UINT32_C(1) << widest;
    }
    return counters;
}

uint32_t families_widen(const struct families *families, const char *name, uint32_t counters)
{
    uint32_t candidates = families_counters(families, name, FEW_NUMBERS) & ~counters;
    if (!candidates)
        return counters;
    const struct family *family = find_family(families, family_of(name));
    return counters | UINT32_C(1) << widest_place(family, ~candidates, &(double){0});
}

void families_free(struct families *families)
{
    cct_map_free(&families->names);
    cct_map_free(&families->families);
    cct_map_free(&families->numbers);
    cct_arena_free(&families->arena);
}
