/* Which of the listed profiles count: each process once, and in a directory those of one run. */
#ifndef COMMON_DIRECTORY_RUN_MEMBERS_H
#define COMMON_DIRECTORY_RUN_MEMBERS_H

#include "lib/common/directory/listing.h"
#include "lib/common/job/identity.h"

/* What the node that has a listed profile has found out, for another that cannot read it. */
struct survey_entry {
    struct identity identity;
    /* From profile_progress. It is needed only of a process that has several copies. */
    int64_t progress;
    /* Equal for the files of one directory. Their paths do not tell, since nodes repeat those. */
    uint64_t directory;
    bool has_header;
};

/* How far the process had come in this copy: more is better. */
int64_t profile_progress(struct cct_place place);

struct run_member {
    struct cct_place place;
    struct identity identity;
    /* NULL unless the listing has one for it. */
    const struct survey_entry *survey;
    /* One without a header counts, so that whoever reads it gives the cause. */
    bool has_header;
    bool counts;
    /* Known only of a process that has several copies. */
    bool is_unreadable;
    /* Unless NULL: a better copy of this process, and a process of a later run. */
    const struct run_member *better;
    const struct run_member *later;
};

/*
 * A member for each place, to be freed; NULL when memory is short. Only merging adds runs up, so
 * unless the listing says so, an earlier run counts only in one merged file with the latest.
 */
struct run_member *list_run_members(const struct listing *listing);

/* Lists only the profiles that count. */
bool list_processes(struct listing *listing, const char *path, struct cct_error *error);

#endif
