/* Works out what every reader needs and the file leaves implicit. Private to the reader. */
#ifndef CCT_READ_DERIVE_H
#define CCT_READ_DERIVE_H

#include "cct/read/profile.h"

/* Fills `links` and `traits` for the checked records past the `known` counts. */
bool cct_derive(struct cct_profile *profile, const uint32_t known[CCT_TABLE_COUNT],
                struct cct_error *error);

#endif
