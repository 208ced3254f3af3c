/* Reads the list each time, since it is short. */
#include "lib/analysis/util/selection.h"

#include "lib/common/text/parse.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATORS "," CCT_BLANKS

static bool read_index(const char **text, int64_t *number)
{
    char *end;
    *number = strtoll(*text, &end, 10);
    bool read = isdigit((unsigned char)**text) && *number <= UINT32_MAX;
    *text = end;
    return read;
}

bool selection_next(const char **list, int64_t *first, int64_t *last)
{
    *list += strspn(*list, SEPARATORS);
    if (!read_index(list, first))
        return false;
    *last = *first;
    const char *dash = *list + strspn(*list, CCT_BLANKS);
    if (*dash != '-')
        return true;
    *list = dash + 1 + strspn(dash + 1, CCT_BLANKS);
    return read_index(list, last) && *last >= *first;
}

/* False if the list is malformed. */
static bool scan(const char *list, int64_t number, bool *found)
{
    do {
        int64_t first;
        int64_t last;
        if (!selection_next(&list, &first, &last))
            return false;
        *found |= number >= first && number <= last;
    } while (list[strspn(list, SEPARATORS)]);
    return true;
}

bool selection_is_valid(const char *list)
{
    return !list || scan(list, 0, &(bool){false});
}

bool selection_check(const char *list, struct cct_error *error)
{
    return selection_is_valid(list) ||
           cct_fail(error, "'%s' is no list of numbers; write one such as 0,3,8-15", list);
}

bool selection_has(const char *list, int64_t number)
{
    bool found = false;
    return !list || (scan(list, number, &found) && found);
}
