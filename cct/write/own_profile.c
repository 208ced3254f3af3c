/* Gives the reader a mapping that is the store's own list of chunks. */
#include "cct/write/own_profile.h"

#include <string.h>

bool cct_profile_open_own(struct cct_profile *profile, const struct cct_store *store,
                          struct cct_error *error)
{
    *profile = (struct cct_profile){.mapping = {.header = store->header,
                                                .end = store->header->first_chunk,
                                                .stored = &store->chunks,
                                                .path = strdup(store->path)}};
    if (profile->mapping.path ? cct_profile_refresh(profile, error)
                              : cct_fail(error, "out of memory"))
        return true;
    cct_profile_free(profile);
    return false;
}
