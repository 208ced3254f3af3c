/* The handles that a tool must give for NVTX's domains and registered strings. */
#ifndef SOURCE_NVTX_HANDLES_H
#define SOURCE_NVTX_HANDLES_H

#include "lib/runtime/ranges/ranges.h"

/* Equal texts give equal handles, which last for ever. Past a limit, they are that of <other>. */
const char *handle_for_string(const char *text);
const struct range_domain *handle_for_domain(const char *name);

extern const struct range_domain default_domain;

static inline const struct range_domain *domain_of(const void *handle)
{
    return handle ? handle : &default_domain;
}

#endif
