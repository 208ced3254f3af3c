/* Reads one profile file, finished or still being written, into a checked copy. */
#ifndef CCT_READ_READER_H
#define CCT_READ_READER_H

#include "cct/read/profile.h"

/* On failure nothing needs freeing, and `error` gives the cause without the file's name. */
bool cct_profile_read(struct cct_profile *profile, struct cct_place place, struct cct_error *error);
void cct_profile_free(struct cct_profile *profile);

/* The same, with the file kept mapped until the profile is freed. */
bool cct_profile_open(struct cct_profile *profile, struct cct_place place, struct cct_error *error);

/*
 * Adds the records that an open profile's file has gained, which may move the tables. The copies of
 * older rows keep their old values. On failure the profile stays as it was.
 */
bool cct_profile_refresh(struct cct_profile *profile, struct cct_error *error);

/* Opening does not read the timeline. This does, and may set `has_damaged_timeline`. */
void cct_profile_check_timeline(struct cct_profile *profile);

/* The latest value of a property, or "". */
const char *cct_profile_property(const struct cct_profile *profile, const char *key);

/* The index of the metric with this name, or 0. */
uint32_t cct_profile_metric(const struct cct_profile *profile, const char *name);

#endif
