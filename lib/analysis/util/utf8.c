/* libunistring says where characters start. */
#include "lib/analysis/util/utf8.h"

#include <string.h>
#include <unistr.h>

bool utf8_can_cut(const char *at)
{
    return u8_strmblen((const uint8_t *)at) >= 0;
}

size_t utf8_prefix_size(const char *text, size_t limit)
{
    size_t size = strnlen(text, limit);
    while (size > 0 && !utf8_can_cut(text + size))
        size--;
    return size;
}

void utf8_drop_middle(char *text, size_t head, size_t tail)
{
    const char *rest = text + strlen(text) - tail;
    while (!utf8_can_cut(rest))
        rest++;
    char *end = mempcpy(text + utf8_prefix_size(text, head), ELLIPSIS, strlen(ELLIPSIS));
    memmove(end, rest, strlen(rest) + 1);
}
