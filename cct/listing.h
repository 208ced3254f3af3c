/* The profiles that a path names: those in a run's directory, or one file. */
#ifndef CCT_LISTING_H
#define CCT_LISTING_H

#include "cct/error.h"

#include <stddef.h>

struct cct_listing {
    char **paths;
    size_t count;
};

/* In the order of their names. Finding none is a failure. Free the listing either way. */
bool cct_list_profiles(struct cct_listing *listing, const char *path, struct cct_error *error);
void cct_listing_free(struct cct_listing *listing);

#endif
