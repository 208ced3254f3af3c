/* Checks every reference in a profile that was just read, so that its users need not. */
#ifndef CCT_READ_VALIDATE_H
#define CCT_READ_VALIDATE_H

#include "cct/read/profile.h"

/*
 * Checks the records past the `known` counts. Also drops frames that a killed or running writer has
 * not yet covered with a trace.
 */
bool cct_validate(struct cct_profile *profile, const uint32_t known[CCT_TABLE_COUNT],
                  struct cct_error *error);

#endif
