/* The profiles that a path names: those in a run's directory, or in one file. */
#ifndef CCT_LISTING_H
#define CCT_LISTING_H

#include "cct/mapping.h"
#include "cct/pages.h"

/* A zeroed listing is empty. */
struct cct_listing {
    struct cct_place *places;
    size_t count;
    size_t capacity;
    struct cct_arena paths;
};

/* Adds them in the order of their names. Finding none is a failure. */
bool cct_list_profiles(struct cct_listing *listing, const char *path, struct cct_error *error);
void cct_listing_free(struct cct_listing *listing);

#endif
