/* A process's own profile, read in the pages that it writes, whatever has become of the file. */
#ifndef CCT_WRITE_OWN_PROFILE_H
#define CCT_WRITE_OWN_PROFILE_H

#include "cct/read/reader.h"
#include "cct/write/store.h"

/* As cct_profile_open. The store may go on growing, on any thread. */
bool cct_profile_open_own(struct cct_profile *profile, const struct cct_store *store,
                          struct cct_error *error);

#endif
