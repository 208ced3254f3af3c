/* One bounded pool of texts, for domains and registered strings alike. */
#include "lib/source/nvtx/handles.h"

#include "cct/base/hash.h"
#include "cct/base/keep.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/ranges/range_names.h"

enum {
    /* Past so many, a new text goes through the quota of names. */
    WHOLE_STRINGS = 65536,
    WHOLE_DOMAINS = MAX_RANGE_DOMAINS * 3 / 4,
};

struct pooled {
    /* Its name is NULL until the text is used for a domain. */
    struct range_domain domain;
    char text[];
};

const struct range_domain default_domain = {0, ""};
static const struct range_domain other_domain = {1, OTHER_NAME};

static struct cct_lock lock;
static struct cct_map pool;
static struct cct_arena arena;
static uint32_t next_domain = 2;

static struct pooled *find(const char *text, bool may_add)
{
    uint64_t hash = cct_hash_string(0, text);
    uint64_t collisions = 0;
    for (const struct cct_map_value *known; (known = cct_map_find(&pool, hash, collisions));
         collisions++) {
        if (strcmp(((struct pooled *)known->pointer)->text, text) == 0)
            return known->pointer;
    }
    size_t size = strlen(text) + 1;
    struct pooled *added = may_add ? cct_arena_alloc(&arena, sizeof *added + size) : NULL;
    if (!added ||
        !cct_map_put(&pool, hash, collisions, (struct cct_map_value){.id = 1, .pointer = added}))
        return NULL;
    memcpy(added->text, text, size);
    return added;
}

/* Python's nvtx registers every message, so these too can be as many as a loop's steps. */
static struct pooled *find_or_add(const char *text, bool as_domain, bool *is_loss)
{
    bool lacks_domains = as_domain && next_domain >= WHOLE_DOMAINS;
    struct pooled *pooled = find(text, pool.count < WHOLE_STRINGS && !lacks_domains);
    if (pooled && (!lacks_domains || pooled->domain.name))
        return pooled;
    char room[RANGE_NAME_SIZE];
    struct admitted_name admitted = range_name_admit(
        NAME_OF_HANDLE, lacks_domains ? CRAMMED_EIGHTHS : CROWDED_EIGHTHS, text, room);
    *is_loss = admitted.is_loss;
    return find(admitted.text, true);
}

static const struct pooled *intern(const char *text, bool as_domain)
{
    KEEP_ERRNO;
    char cut[RANGE_NAME_SIZE];
    bool is_loss = false;
    range_name_copy(cut, text ? text : "");
    gated_lock(&lock);
    struct pooled *pooled = find_or_add(cut, as_domain, &is_loss);
    if (pooled && as_domain && !pooled->domain.name) {
        if (next_domain < MAX_RANGE_DOMAINS)
            pooled->domain = (struct range_domain){next_domain++, pooled->text};
        else
            pooled = NULL;
    }
    gated_unlock(&lock);
    if (!pooled || is_loss) {
        ranges_count_error();
        WARN_ONCE("NVTX has more than %d registered strings or %d domains, which differ in more "
                  "than their numbers; further ones are recorded as " OTHER_NAME,
                  WHOLE_STRINGS, MAX_RANGE_DOMAINS);
    }
    return pooled;
}

const char *handle_for_string(const char *text)
{
    const struct pooled *pooled = intern(text, false);
    return pooled ? pooled->text : OTHER_NAME;
}

const struct range_domain *handle_for_domain(const char *name)
{
    const struct pooled *pooled = intern(name, true);
    return pooled ? &pooled->domain : &other_domain;
}
