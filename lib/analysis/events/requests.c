/* Finds event names in arguments and lists. */
#include "lib/analysis/events/requests.h"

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
