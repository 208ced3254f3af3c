/* What a profile's rows add up to, in one context or under it. Call these with the profile entered.
 */
#ifndef API_SUMS_H
#define API_SUMS_H

#include "lib/api/profile.h"

/* `top` is canonical. A minimum or maximum of nothing is empty. */
int64_t sum_exclusive(const struct gpucct_profile *profile, cct_handle top, uint32_t metric);

/* With `is_own`, a large one that is asked for again gets a running value. */
int64_t sum_inclusive(struct gpucct_profile *profile, bool is_own, cct_handle top, uint32_t metric);

#endif
