/* The handles that a tool must give for NVTX's domains and registered strings. */
#ifndef NVTX_HANDLES_H
#define NVTX_HANDLES_H

#include "lib/runtime/range_list.h"
#include "lib/runtime/ranges.h"

#include <wchar.h>

/* Equal texts give equal handles, which last for ever. Past a limit, they are that of <other>. */
const char *handle_for_string(const char *text);
const struct range_domain *handle_for_domain(const char *name);

/* Writes `text`, which may be NULL, as UTF-8 whatever the locale. Returns `utf8`. */
const char *to_utf8(char utf8[RANGE_NAME_SIZE], const wchar_t *text);

#endif
