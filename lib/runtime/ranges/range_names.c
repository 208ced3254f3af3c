/* Keeps names whole while they are few, then replaces their counters, then all but a first word. */
#include "lib/runtime/ranges/range_names.h"

#include "cct/base/hash.h"
#include "lib/common/text/families.h"
#include "lib/common/text/utf8.h"
#include "lib/runtime/os/fork_gate.h"

enum {
    WHOLE_NAMES = 10000,
    MAX_NAMES = 65536,
    WHOLE_TALLY_NAMES = 2048,
    MAX_TALLY_NAMES = 8192,
    /* Past the whole names, how many more families may begin with the same word. */
    FAMILIES_OF_WORD = 1024,
    LONGEST_WORD = 64,
    /* A family that gets new names through so many eighths of the tables is what fills them. */
    GROWING_EIGHTHS = 3,
};

struct quota {
    struct families kept;
    /* How many families have come since the whole names, by their first word. */
    struct cct_map words;
    /* By family: a bit for each eighth in which it got a new name. */
    struct cct_map arrivals;
};

/* They are not the profile's, since handles are made before there is one. */
static struct quota quotas[NAME_USES];
static struct cct_lock lock;

static size_t whole_names(const struct quota *quota)
{
    return quota == &quotas[NAME_OF_TALLY] ? WHOLE_TALLY_NAMES : WHOLE_NAMES;
}

static size_t max_names(const struct quota *quota)
{
    return quota == &quotas[NAME_OF_TALLY] ? MAX_TALLY_NAMES : MAX_NAMES;
}

size_t range_name_copy(char copy[RANGE_NAME_SIZE], const char *name)
{
    size_t length = whole_characters(name, strnlen(name, RANGE_NAME_SIZE - 1));
    memcpy(copy, name, length);
    copy[length] = '\0';
    return length + 1;
}

static uint32_t arrivals_of(const struct quota *quota, const char *name)
{
    const struct cct_map_value *known = cct_map_find(&quota->arrivals, family_of(name), 0);
    return known ? known->id : 0;
}

static void note_arrival(struct quota *quota, uint32_t eighths, const char *name)
{
    if (families_have_kin(&quota->kept, name))
        cct_map_put(&quota->arrivals, family_of(name), 0,
                    (struct cct_map_value){.id = arrivals_of(quota, name) | 1U << eighths % 32});
}

/* The outer loops give up their numbers, so that the layers inside them can keep theirs. */
static uint32_t counters_of(const struct quota *quota, uint32_t eighths, const char *name)
{
    size_t count = quota->kept.names.count;
    if (eighths < CROWDED_EIGHTHS && count < whole_names(quota) && quota != &quotas[NAME_OF_LABEL])
        return 0;
    bool is_short = count >= max_names(quota) / 2 || eighths >= CRAMMED_EIGHTHS ||
                    (eighths >= CROWDED_EIGHTHS &&
                     __builtin_popcount(arrivals_of(quota, name)) >= GROWING_EIGHTHS);
    return families_counters(&quota->kept, name, is_short ? FEW_NUMBERS : MANY_NUMBERS);
}

/* For names that differ in more than their numbers, as those with a file's or a user's name do. */
static bool take_share_of_word(struct quota *quota, const char *name, size_t length)
{
    if (quota->kept.names.count < whole_names(quota) || families_have_kin(&quota->kept, name))
        return true;
    uint64_t word = cct_hash_bytes(0, name, length);
    const struct cct_map_value *known = cct_map_find(&quota->words, word, 0);
    uint32_t taken = known ? known->id : 0;
    if (taken < FAMILIES_OF_WORD)
        cct_map_put(&quota->words, word, 0, (struct cct_map_value){.id = taken + 1});
    return taken < FAMILIES_OF_WORD;
}

static const char *first_word(char room[RANGE_NAME_SIZE], const char *name, size_t length)
{
    memmove(room, name, length);
    memcpy(room + length, " " OTHER_NAME, sizeof " " OTHER_NAME);
    return length > 0 ? room : OTHER_NAME;
}

/* NULL if the name is kept from now on, and otherwise what is left of it. It may be in `room`. */
static const char *try_to_keep(struct quota *quota, const char *name, char room[RANGE_NAME_SIZE])
{
    if (families_have(&quota->kept, name))
        return NULL;
    if (quota->kept.names.count >= max_names(quota))
        return OTHER_NAME;
    size_t length = strspn(name, ASCII_LETTERS);
    length = length < LONGEST_WORD ? length : LONGEST_WORD;
    if (!take_share_of_word(quota, name, length))
        return first_word(room, name, length);
    /* If memory is short, storing the name fails too, and says so. */
    families_add(&quota->kept, name);
    return NULL;
}

struct admitted_name range_name_admit(enum name_use use, uint32_t eighths, const char *name,
                                      char room[RANGE_NAME_SIZE])
{
    struct quota *quota = &quotas[use];
    gated_lock(&lock);
    bool was_kept = families_have(&quota->kept, name);
    if (!was_kept)
        note_arrival(quota, eighths, name);
    uint32_t counters =
        was_kept && eighths < OVERCROWDED_EIGHTHS ? 0 : counters_of(quota, eighths, name);
    const char *text = counters ? replace_numbers(room, RANGE_NAME_SIZE, name, counters) : name;
    const char *remains = try_to_keep(quota, text, room);
    gated_unlock(&lock);
    if (!remains && strcmp(text, name) == 0)
        return (struct admitted_name){name, true, false};
    return (struct admitted_name){remains ? remains : text, was_kept, was_kept || remains};
}
