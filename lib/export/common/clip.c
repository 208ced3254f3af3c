/* Both ends of a text are kept, in equal parts. */
#include "lib/export/common/clip.h"

#include "cct/base/hash.h"
#include "lib/analysis/util/utf8.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void clip_in_place(char *text, size_t limit)
{
    size_t half = (limit - strlen(ELLIPSIS)) / 2;
    if (strlen(text) > limit)
        utf8_drop_middle(text, half, half);
}

const char *clip_name(struct string_pool *strings, const char *name, size_t limit)
{
    if (strnlen(name, limit + 1) <= limit)
        return name;
    char *copy = strdup(name);
    if (!copy) {
        strings->failed = true;
        return "";
    }
    clip_in_place(copy, limit - strlen(" #01234567"));
    name = pool_format(strings, "%s #%08" PRIx32, copy, (uint32_t)cct_hash_string(0, name));
    free(copy);
    return name;
}
