/* Finds event names in arguments and lists. */
#include "lib/analysis/events/requests.h"

#include "cct/base/words.h"
#include "lib/common/plugin/event_name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What ends a name in a list, a shell command, or one of PAPI's "EVENT=instant". */
#define DELIMITERS ", \t\r\n=;|&'\""

static void visit_text(const char *text, request_visitor *visit, void *data)
{
    while (text && (text = strstr(text, SDE_LIBRARY "::"))) {
        text += strlen(SDE_LIBRARY "::");
        size_t length = strcspn(text, DELIMITERS);
        /* Larger than any real name, so that one too long is never cut down to a real one. */
        char name[2 * EVENT_NAME_SIZE];
        snprintf(name, sizeof name, "%.*s", (int)length, text);
        if (length > 0)
            visit(name, data);
    }
}

void requests_visit(char *const *arguments, request_visitor *visit, void *data)
{
    /* After these two, papi_native_avail takes a part of a name. */
    for (bool is_filter = false; arguments && *arguments; arguments++) {
        if (!is_filter)
            visit_text(*arguments, visit, data);
        is_filter = strcmp(*arguments, "-i") == 0 || strcmp(*arguments, "-x") == 0;
    }
    visit_text(getenv("PAPI_EVENTS"), visit, data);
}

/* No delimiter counts inside brackets, as in pack<float, 3>. */
static size_t written_length(const char *name, bool has_spaces)
{
    size_t depth = 0;
    const char *at = name;
    for (; *at; at++) {
        bool closes = strchr(">)]}", *at);
        if (depth == 0 && (closes || strchr(DELIMITERS, *at)) && !(has_spaces && *at == ' '))
            break;
        depth += strchr("<([{", *at) != NULL;
        depth -= closes;
    }
    while (at > name && at[-1] == ' ')
        at--;
    return (size_t)(at - name);
}

/* Returns what follows the name. */
static const char *respell_one(FILE *out, const char *text, bool is_alone)
{
    char name[EVENT_NAME_SIZE];
    size_t length = written_length(text, is_alone);
    char *written = strndup(text, length);
    bool is_respelt = written && event_name_respell(name, written);
    free(written);
    if (is_respelt)
        fputs(name, out);
    return is_respelt ? text + length : text;
}

char *requests_respell(const char *text)
{
    char *respelt = NULL;
    size_t size;
    FILE *out = open_memstream(&respelt, &size);
    if (!out)
        return NULL;
    /* Spaces part the events of a list, but one that stands alone may be the range "time step". */
    bool is_alone =
        cct_starts_with(text, SDE_PREFIX) && !strstr(text + 1, "sde:") && !strstr(text, "PAPI_");
    for (const char *start; (start = strstr(text, SDE_LIBRARY "::"));) {
        start += strlen(SDE_LIBRARY "::");
        fwrite(text, 1, (size_t)(start - text), out);
        text = respell_one(out, start, is_alone);
    }
    fputs(text, out);
    return fclose(out) == 0 ? respelt : NULL;
}
