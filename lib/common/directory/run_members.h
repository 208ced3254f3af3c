/* Which of the listed profiles count: each process once, and in a directory those of one run. */
#ifndef CCT_ROSTER_H
#define CCT_ROSTER_H

#include "lib/common/directory/listing.h"
#include "lib/common/job/identity.h"

struct cct_entry {
    struct cct_place place;
    struct cct_identity identity;
    /* One without a header counts, so that whoever reads it gives the cause. */
    bool has_header;
    bool counts;
    /* Known only of a process that has several copies. */
    bool is_unreadable;
    /* Unless NULL: a better copy of this process, and a process of a later run. */
    const struct cct_entry *better;
    const struct cct_entry *later;
};

/*
 * An entry for each place, to be freed; NULL when memory is short. Only merging adds runs up, so
 * unless the listing says so, an earlier run counts only in one merged file with the latest.
 */
struct cct_entry *cct_roster(const struct cct_listing *listing);

/* Lists only the profiles that count. */
bool cct_list_processes(struct cct_listing *listing, const char *path, struct cct_error *error);

#endif
