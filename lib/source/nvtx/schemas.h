/* The registered payload schemas, each reduced to what is needed to find its message. */
#ifndef SOURCE_NVTX_SCHEMAS_H
#define SOURCE_NVTX_SCHEMAS_H

#include "lib/runtime/ranges/ranges.h"
#include "lib/source/nvtx/layout.h"

/* Each returns the id, or 0 for attributes that describe nothing. */
uint64_t schema_register(const struct range_domain *domain,
                         const struct schema_attributes *attributes);
uint64_t schema_register_enum(const struct range_domain *domain,
                              const struct enum_attributes *attributes);

/* NULL if there is none. Takes no lock, and the schema is never changed or freed. */
const struct schema *schema_find(const struct range_domain *domain, uint64_t id);

#endif
