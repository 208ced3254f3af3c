/* One bounded pool of texts, for domains and registered strings alike. */
#include "lib/source/nvtx/handles.h"

#include "cct/hash.h"
#include "lib/runtime/fork_gate.h"
#include "lib/runtime/range_sets.h"
#include "lib/runtime/warn.h"

#include <errno.h>
#include <iconv.h>

enum {
    MAX_REGISTERED_STRINGS = 65536
};

struct pooled {
    /* Its name is NULL until the text is used for a domain. */
    struct range_domain domain;
    char text[];
};

static const struct range_domain other_domain = {1, OTHER_RANGE};

static struct cct_lock lock;
static struct cct_map pool;
static struct cct_arena arena;
static uint32_t next_domain = 2;

static struct pooled *find_or_add(const char *text, size_t size)
{
    uint64_t hash = cct_hash_string(0, text);
    uint64_t collisions = 0;
    for (const struct cct_map_value *known; (known = cct_map_find(&pool, hash, collisions));
         collisions++) {
        if (strcmp(((struct pooled *)known->pointer)->text, text) == 0)
            return known->pointer;
    }
    struct pooled *added =
        pool.count < MAX_REGISTERED_STRINGS ? cct_arena_alloc(&arena, sizeof *added + size) : NULL;
    if (!added ||
        !cct_map_put(&pool, hash, collisions, (struct cct_map_value){.id = 1, .pointer = added}))
        return NULL;
    memcpy(added->text, text, size);
    return added;
}

static const struct pooled *intern(const char *text, bool as_domain)
{
    int saved_errno = errno;
    char cut[RANGE_NAME_SIZE];
    size_t size = range_name_copy(cut, text ? text : "");
    gated_lock(&lock);
    struct pooled *pooled = find_or_add(cut, size);
    if (pooled && as_domain && !pooled->domain.name) {
        if (next_domain < MAX_RANGE_DOMAINS)
            pooled->domain = (struct range_domain){next_domain++, pooled->text};
        else
            pooled = NULL;
    }
    gated_unlock(&lock);
    if (!pooled) {
        ranges_count_error();
        WARN_ONCE("NVTX has more than %d registered strings or %d domains; further ones are "
                  "recorded as " OTHER_RANGE,
                  MAX_REGISTERED_STRINGS, MAX_RANGE_DOMAINS);
    }
    errno = saved_errno;
    return pooled;
}

const char *handle_for_string(const char *text)
{
    const struct pooled *pooled = intern(text, false);
    return pooled ? pooled->text : OTHER_RANGE;
}

const struct range_domain *handle_for_domain(const char *name)
{
    const struct pooled *pooled = intern(name, true);
    return pooled ? &pooled->domain : &other_domain;
}

/* The result ends before a character that is invalid or does not fit. */
const char *to_utf8(char utf8[RANGE_NAME_SIZE], const wchar_t *text)
{
    int saved_errno = errno;
    char *out = utf8;
    iconv_t converter = iconv_open("UTF-8", "WCHAR_T");
    if ((intptr_t)converter != -1) {
        char *in = (char *)text;
        size_t left = text ? wcsnlen(text, RANGE_NAME_SIZE) * sizeof *text : 0;
        iconv(converter, &in, &left, &out, &(size_t){RANGE_NAME_SIZE - 1});
        iconv_close(converter);
    }
    *out = '\0';
    errno = saved_errno;
    return utf8;
}
