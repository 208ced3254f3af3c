/* Cuts the middle out of a text, between whole characters. */
#include "lib/export/common/clip.h"

#include "cct/base/hash.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DOTS "..."

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0U) == 0x80U;
}

void clip_in_place(char *text, size_t limit)
{
    size_t size = strlen(text);
    if (size <= limit)
        return;
    size_t head = (limit - strlen(DOTS)) / 2;
    size_t tail = size - head;
    while (head > 0 && continues_character(text[head]))
        head--;
    while (continues_character(text[tail]))
        tail++;
    memmove(mempcpy(text + head, DOTS, strlen(DOTS)), text + tail, size - tail + 1);
}

const char *clip_name(struct string_pool *names, const char *name, size_t limit)
{
    if (strnlen(name, limit + 1) <= limit)
        return name;
    char *copy = strdup(name);
    if (!copy) {
        names->failed = true;
        return "";
    }
    clip_in_place(copy, limit - strlen(" #01234567"));
    name = pool_format(names, "%s #%08" PRIx32, copy, (uint32_t)cct_hash_string(0, name));
    free(copy);
    return name;
}
