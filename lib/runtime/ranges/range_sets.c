/* Interns the names and sets of ranges, through caches that the thread owns. */
#include "lib/runtime/ranges/range_sets.h"

#include "cct/base/hash.h"
#include "lib/common/text/numbered.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/process/process_local.h"

/* The further steps by which the tables of sets and rows fill. */
enum {
    SETS_IN_EIGHTH = 1 << 15,
    ROWS_IN_EIGHTH = 1 << 16,
    TALLY_ROWS_IN_EIGHTH = 1 << 13,
    /* A new nesting keeps only its innermost range. */
    FLATTENED_EIGHTHS = 10,
    FULL_EIGHTHS = 12,
};

/* What ranges have added to the profile. */
struct usage {
    _Atomic uint32_t sets[SET_USES];
    _Atomic uint32_t rows[SET_USES];
};

PROCESS_LOCAL(struct usage, usage)
SLOT_LOCAL(struct cct_map, names_of)
SLOT_LOCAL(struct cct_map, sets_of)

/* Only what was stored is counted, so that a full disk does not use up the limits. */
static uint32_t eighths_used(enum set_use use)
{
    bool is_work = use == SET_OF_WORK;
    uint32_t sets = usage()->sets[use] / (is_work ? SETS_IN_EIGHTH : TALLY_SETS_IN_EIGHTH);
    uint32_t rows = usage()->rows[use] / (is_work ? ROWS_IN_EIGHTH : TALLY_ROWS_IN_EIGHTH);
    return sets > rows ? sets : rows;
}

static enum set_use set_use_of(enum name_use use)
{
    return use == NAME_OF_TALLY ? SET_OF_TALLY : SET_OF_WORK;
}

static uint32_t eighths_for(enum name_use use)
{
    return use == NAME_IN_TIMELINE ? 0 : eighths_used(set_use_of(use));
}

static void count_loss(enum set_use use)
{
    if (use == SET_OF_TALLY)
        return;
    process_lose(CCT_LOSS_RANGE_ERRORS, 1);
    WARN_ONCE("NVTX ranges or marks have too many different names or different nestings; further "
              "ones are recorded with " ANY_NUMBER " or " OTHER_NAME " in their place");
}

/* A thread remembers a name apart for each use, and anew once names that were kept can change. */
struct cache_key {
    uint64_t hash;
    uint64_t variant;
};

/* Leaves the key at a free entry if there is none. */
static const struct cct_map_value *find_cached(struct thread *thread, const char *name,
                                               struct cache_key *key)
{
    const struct cct_map_value *known;
    while ((known = cct_map_find(names_of(thread), key->hash, key->variant)) &&
           strcmp(known->pointer, name) != 0)
        key->hash++;
    return known;
}

/* For a text of which there cannot be many. */
static struct cct_text store_text(struct thread *thread, const char *text)
{
    if (!text[0])
        return (struct cct_text){0, ""};
    struct cache_key key = {cct_hash_string(0, text), cct_halves(NAME_USES, 0)};
    const struct cct_map_value *known = find_cached(thread, text, &key);
    if (known)
        return (struct cct_text){known->id, known->pointer};
    struct cct_text stored = cct_writer_string(thread_writer(thread), text);
    if (stored.text)
        cct_map_put(names_of(thread), key.hash, key.variant,
                    (struct cct_map_value){.id = stored.id, .pointer = (void *)stored.text});
    return stored;
}

struct stored_name {
    cct_string id;
    bool is_whole;
};

__attribute__((noinline)) static struct stored_name admit(struct thread *thread, const char *name,
                                                          enum name_use use, struct cache_key key)
{
    char room[RANGE_NAME_SIZE];
    struct cct_writer *writer = thread_writer(thread);
    struct admitted_name admitted = range_name_admit(use, eighths_for(use), name, room);
    if (admitted.is_loss)
        count_loss(set_use_of(use));
    struct cct_text own = admitted.is_kept ? cct_writer_string(writer, name) : (struct cct_text){0};
    bool is_whole = admitted.text == name;
    cct_string id = is_whole ? own.id : store_text(thread, admitted.text).id;
    if (id && own.text)
        cct_map_put(
            names_of(thread), key.hash, key.variant,
            (struct cct_map_value){.id = id, .extra = is_whole, .pointer = (void *)own.text});
    return (struct stored_name){id, is_whole};
}

static struct stored_name name_of(struct thread *thread, const char *name, enum name_use use)
{
    if (!name[0])
        return (struct stored_name){0, true};
    uint32_t eighths = eighths_for(use);
    uint32_t era = eighths >= CRAMMED_EIGHTHS ? 2 : eighths >= OVERCROWDED_EIGHTHS;
    struct cache_key key = {cct_hash_string(0, name), cct_halves(use, era)};
    const struct cct_map_value *known = find_cached(thread, name, &key);
    return known ? (struct stored_name){known->id, known->extra} : admit(thread, name, use, key);
}

uint64_t range_names_for_timeline(struct thread *thread, const char *domain, const char *name)
{
    return cct_halves(store_text(thread, domain).id, name_of(thread, name, NAME_IN_TIMELINE).id);
}

static uint32_t known_set(struct thread *thread, struct cct_attribute attribute)
{
    const struct cct_map_value *known =
        cct_map_find(sets_of(thread), cct_halves(attribute.rest, attribute.kind), attribute.value);
    return known ? known->id : 0;
}

static uint32_t add_set(struct thread *thread, struct cct_attribute attribute)
{
    uint32_t set = cct_writer_intern(thread_writer(thread), CCT_ATTRIBUTES, &attribute);
    if (set)
        cct_map_put(sets_of(thread), cct_halves(attribute.rest, attribute.kind), attribute.value,
                    (struct cct_map_value){.id = set});
    return set;
}

static uint32_t other_set(struct thread *thread)
{
    struct cct_attribute other = {0, CCT_PUSHED_RANGE, store_text(thread, OTHER_NAME).id};
    uint32_t set = known_set(thread, other);
    return set ? set : add_set(thread, other);
}

static uint32_t find_set(struct thread *thread, enum set_use use, struct cct_attribute attribute)
{
    uint32_t set = known_set(thread, attribute);
    if (set)
        return set;
    bool is_new = !cct_writer_known(thread_writer(thread), CCT_ATTRIBUTES, &attribute);
    uint32_t eighths = is_new ? eighths_used(use) : 0;
    uint32_t other = eighths >= FLATTENED_EIGHTHS ? other_set(thread) : 0;
    if (other && (eighths >= FULL_EIGHTHS || (attribute.rest && attribute.rest != other))) {
        count_loss(use);
        attribute.rest = other;
        set = eighths >= FULL_EIGHTHS ? other : find_set(thread, use, attribute);
        return set && use == SET_OF_TALLY ? set | STAND_IN : set;
    }
    set = add_set(thread, attribute);
    usage()->sets[use] += is_new && set;
    return set;
}

/* Whether both strings could be stored. */
static bool is_named(struct cct_attribute attribute, const char *domain, const char *name)
{
    return (attribute.value >> 32U || !domain[0]) && ((cct_string)attribute.value || !name[0]);
}

static uint32_t leave_out(uint32_t rest)
{
    process_lose(CCT_LOSS_RANGE_ERRORS, 1);
    process_warn_of_shortage();
    return rest;
}

uint32_t range_set_with(struct thread *thread, uint32_t rest, enum cct_attribute_kind kind,
                        const char *domain, const char *name)
{
    cct_string upper = store_text(thread, domain).id;
    enum name_use use = kind == CCT_RANGE_MARK ? NAME_OF_MARK : NAME_OF_RANGE;
    struct cct_attribute range = {rest, kind, cct_halves(upper, name_of(thread, name, use).id)};
    uint32_t set = is_named(range, domain, name) ? find_set(thread, SET_OF_WORK, range) : 0;
    return set ? set : leave_out(rest);
}

uint32_t range_set_for_tally(struct thread *thread, uint32_t rest, enum cct_attribute_kind kind,
                             const char *domain, const char *name)
{
    cct_string upper = store_text(thread, domain).id;
    struct stored_name stored = name_of(thread, name, NAME_OF_TALLY);
    struct cct_attribute range = {rest, kind, cct_halves(upper, stored.id)};
    uint32_t set = is_named(range, domain, name) ? find_set(thread, SET_OF_TALLY, range) : 0;
    if (!set)
        return leave_out(rest) | STAND_IN;
    return stored.is_whole ? set : set | STAND_IN;
}

uint32_t range_set_admitted(struct thread *thread, uint32_t rest, enum cct_attribute_kind kind,
                            const char *domain, const char *name)
{
    cct_string upper = store_text(thread, domain).id;
    struct cct_attribute range = {rest, kind, cct_halves(upper, store_text(thread, name).id)};
    if (!is_named(range, domain, name))
        return leave_out(rest);
    bool is_new = !cct_writer_known(thread_writer(thread), CCT_ATTRIBUTES, &range);
    uint32_t set = add_set(thread, range);
    usage()->sets[SET_OF_TALLY] += is_new && set;
    return set ? set : leave_out(rest);
}

static uint32_t set_for_new_row(struct thread *thread, enum set_use use, uint32_t set)
{
    if (set == 0 || eighths_used(use) < FULL_EIGHTHS || set == other_set(thread))
        return set;
    count_loss(use);
    return other_set(thread);
}

uint32_t range_set_for_new_row(struct thread *thread, uint32_t set)
{
    return set_for_new_row(thread, SET_OF_WORK, set);
}

void range_set_count_row(uint32_t set)
{
    if (set)
        usage()->rows[SET_OF_WORK]++;
}

uint32_t range_set_for_new_tally(struct thread *thread, uint32_t set)
{
    return set_for_new_row(thread, SET_OF_TALLY, set);
}

void range_set_count_tally(void)
{
    usage()->rows[SET_OF_TALLY]++;
}
