/* Goes by brackets alone, since kept names and DWARF's have no symbol to parse. */
#include "lib/analysis/util/function_name.h"

#include "cct/base/words.h"

#include <stdlib.h>
#include <string.h>

#define OPERATOR "operator"

size_t optional_length(const char *at)
{
    if (cct_starts_with(at, ANONYMOUS_SCOPE))
        return strlen(ANONYMOUS_SCOPE);
    if (cct_starts_with(at, "[abi:") && strchr(at, ']'))
        return strcspn(at, "]") + 1;
    /* Rust writes solve::<f32>. */
    const char *first = cct_starts_with(at, "::<") ? at + strlen("::") : at;
    size_t depth = 0;
    for (const char *end = first; *first == '<' && *end; end++) {
        depth += *end == '<';
        if (*end == '>' && end[-1] != '-' && --depth == 0)
            return (size_t)(end + 1 - at);
    }
    return 0;
}

const char *source_name(struct string_pool *strings, const char *name)
{
    char *copy = strpbrk(name, "<([") ? strdup(name) : NULL;
    if (!copy)
        return name;
    char *end = copy;
    /* Rust's <Grid>::new is written Grid::new, but <Grid as Step>::step as it is. */
    const char *close = name[0] == '<' ? name + optional_length(name) : name;
    bool is_bare = close > name && cct_starts_with(close, "::") &&
                   !memmem(name, (size_t)(close - name), " as ", strlen(" as "));
    for (const char *at = name; *at;) {
        bool is_outer = name[0] == '<' && (at == name || at + 1 == close);
        size_t length = is_outer ? is_bare : optional_length(at);
        if (!length)
            *end++ = *at;
        at += length ? length : 1;
    }
    *end = '\0';
    name = pool_raw(strings, copy);
    free(copy);
    return name;
}

const char *parameter_list(const char *name)
{
    const char *at = strrchr(name, ')');
    if (!at || (at[1] && at[1] != ' ') || strpbrk(at, "<>}"))
        return NULL;
    for (size_t depth = 1; depth > 0 && at > name;) {
        at--;
        depth += *at == ')';
        depth -= *at == '(';
    }
    size_t before = (size_t)(at - name);
    bool is_operator = before >= strlen(OPERATOR) && at[1] == ')' &&
                       cct_starts_with(at - strlen(OPERATOR), OPERATOR);
    return before > 0 && !is_operator ? at : NULL;
}
