/* Interns the names and sets of ranges, through caches that the thread owns. */
#include "lib/runtime/range_sets.h"

#include "cct/hash.h"
#include "lib/runtime/overflow.h"
#include "lib/runtime/warn.h"

enum {
    MAX_RANGE_NAMES = 10000,
    MAX_RANGE_SETS = 1 << 18,
    MAX_RANGE_ROWS = 1 << 19,
};

/* Only what was stored is counted, so that a full disk does not use up the limits. */
static bool allows(uint32_t used, uint32_t limit, const char *what)
{
    if (used < limit)
        return true;
    process_lose(CCT_LOSS_RANGE_ERRORS, 1);
    WARN_ONCE(
        "NVTX ranges or marks have more than %u %s; further ones are recorded as " OTHER_RANGE,
        limit, what);
    return false;
}

/* A new name is charged to `used`, unless that is NULL. */
static cct_string name_of(struct thread *thread, const char *name, _Atomic uint32_t *used)
{
    if (!name[0])
        return 0;
    uint64_t hash = cct_hash_string(0, name);
    uint64_t collisions = 0;
    for (const struct cct_map_value *known;
         (known = cct_map_find(&thread->range_names, hash, collisions)); collisions++) {
        if (strcmp(known->pointer, name) == 0)
            return known->id;
    }
    struct cct_writer *writer = thread->capture.tree.writer;
    struct cct_text stored = cct_writer_known_string(writer, name);
    if (!stored.text && used && !allows(*used, MAX_RANGE_NAMES, "different names"))
        return name_of(thread, OTHER_RANGE, NULL);
    if (!stored.text) {
        stored = cct_writer_string(writer, name);
        if (used && stored.text)
            ++*used;
    }
    if (stored.text)
        cct_map_put(&thread->range_names, hash, collisions,
                    (struct cct_map_value){.id = stored.id, .pointer = (void *)stored.text});
    return stored.id;
}

uint64_t range_names_for_trace(struct thread *thread, const char *domain, const char *name)
{
    return cct_halves(name_of(thread, domain, NULL),
                      name_of(thread, name, &process_current()->traced_names));
}

static uint32_t known_set(const struct thread *thread, struct cct_attribute attribute)
{
    const struct cct_map_value *known = cct_map_find(
        &thread->range_sets, cct_halves(attribute.rest, attribute.kind), attribute.value);
    return known ? known->id : 0;
}

static uint32_t add_set(struct thread *thread, struct cct_attribute attribute)
{
    uint32_t set = cct_writer_intern(thread->capture.tree.writer, CCT_ATTRIBUTES, &attribute);
    if (set)
        cct_map_put(&thread->range_sets, cct_halves(attribute.rest, attribute.kind),
                    attribute.value, (struct cct_map_value){.id = set});
    return set;
}

static uint32_t other_set(struct thread *thread)
{
    struct cct_attribute other = {0, CCT_PUSHED_RANGE, name_of(thread, OTHER_RANGE, NULL)};
    uint32_t set = known_set(thread, other);
    return set ? set : add_set(thread, other);
}

static uint32_t find_set(struct thread *thread, struct cct_attribute attribute)
{
    struct process *process = process_current();
    uint32_t set = known_set(thread, attribute);
    if (set)
        return set;
    bool is_new = !cct_writer_known(&process->writer, CCT_ATTRIBUTES, &attribute);
    if (is_new && !allows(process->range_sets, MAX_RANGE_SETS, "different nestings"))
        return other_set(thread);
    set = add_set(thread, attribute);
    process->range_sets += is_new && set;
    return set;
}

uint32_t range_set_with(struct thread *thread, uint32_t rest, enum cct_attribute_kind kind,
                        const char *domain, const char *name)
{
    struct process *process = process_current();
    _Atomic uint32_t *names = kind == CCT_RANGE_MARK ? &process->mark_names : &process->range_names;
    cct_string upper = name_of(thread, domain, NULL);
    cct_string lower = name_of(thread, name, names);
    bool is_named = (upper || !domain[0]) && (lower || !name[0]);
    uint32_t set =
        is_named ? find_set(thread, (struct cct_attribute){rest, kind, cct_halves(upper, lower)})
                 : 0;
    if (set)
        return set;
    process_lose(CCT_LOSS_RANGE_ERRORS, 1);
    overflow_warn_of_shortage();
    return rest;
}

uint32_t range_set_for_new_row(struct thread *thread, uint32_t set)
{
    uint32_t rows = process_current()->range_rows;
    if (set == 0 || (rows >= MAX_RANGE_ROWS && set == other_set(thread)) ||
        allows(rows, MAX_RANGE_ROWS, "combinations with call paths and threads"))
        return set;
    return other_set(thread);
}

void range_set_count_row(uint32_t set)
{
    if (set)
        process_current()->range_rows++;
}
