/* Works in place, since a warning may come on a small stack. */
#include "lib/common/text/escape.h"

#include <stdbool.h>
#include <string.h>

#define ESCAPE_LENGTH (sizeof "\\xNN" - 1)

static bool is_between(unsigned char byte, unsigned char least, unsigned char most)
{
    return byte >= least && byte <= most;
}

/* In UTF-8: the C0 and C1 controls, U+061C, U+200E to 200F, U+2028 to 202E and U+2066 to 2069. */
static size_t control_length(const unsigned char *at)
{
    if (at[0] < ' ' || at[0] == 0x7F)
        return 1;
    if ((at[0] == 0xC2 && is_between(at[1], 0x80, 0x9F)) || (at[0] == 0xD8 && at[1] == 0x9C))
        return 2;
    if (at[0] == 0xE2 && at[1] == 0x80)
        return is_between(at[2], 0x8E, 0x8F) || is_between(at[2], 0xA8, 0xAE) ? 3 : 0;
    return at[0] == 0xE2 && at[1] == 0x81 && is_between(at[2], 0xA6, 0xA9) ? 3 : 0;
}

/* Returns what follows the escape. `last` is the last place for the line's NUL. */
static char *escape_byte(char *at, const char *last)
{
    static const char digits[] = "0123456789abcdef";
    unsigned char byte = (unsigned char)*at;
    if (!byte || (size_t)(last - at) < ESCAPE_LENGTH) {
        *at = '\0';
        return at;
    }
    char *next = at + ESCAPE_LENGTH;
    size_t rest = strnlen(at + 1, (size_t)(last - next));
    memmove(next, at + 1, rest);
    next[rest] = '\0';
    memcpy(at, (char[]){'\\', 'x', digits[byte / 16], digits[byte % 16]}, ESCAPE_LENGTH);
    return next;
}

void escape_line(char *line, size_t size)
{
    for (char *at = line; *at;) {
        size_t length = control_length((const unsigned char *)at);
        at += length == 0;
        while (length-- > 0)
            at = escape_byte(at, line + size - 1);
    }
}
