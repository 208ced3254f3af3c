/* The names that gpucct gives the files in a run's directory. Any other file is the user's. */
#ifndef COMMON_DIRECTORY_FILE_NAME_H
#define COMMON_DIRECTORY_FILE_NAME_H

#include "cct/format/format.h"
#include "cct/format/suffix.h"
#include "lib/common/job/run_id.h"

#include <fnmatch.h>
#include <limits.h>

enum file_kind {
    OTHER_FILE,
    /* RUN.[TAG.]HOST.PID.SEQUENCE.gpucct */
    PROFILE_FILE,
    /* Any other name that readers take: a merged profile, or one that the user has named. */
    USERS_PROFILE,
    /*
     * RUN.TAG.started, .crashed and .idle are empty. The rank has not used a GPU yet, has lost a
     * process before it did, or has ended well without.
     */
    STARTED_MARK,
    CRASHED_MARK,
    IDLE_MARK,
    /* RUN.[TAG.]HOST.PID.running is empty too. A starter holds it while it has no profile. */
    RUNNING_MARK,
    /* RUN.TAG.joint has the number that starters share if they join one another. */
    SHARED_ID_FILE,
    /* It is named after one of the profiles that it serves, and ends in .gpucct-names. */
    NAMES_FILE,
};

/* The tag has the id's key and starter, if there is a key, its step, if any, and the rank, if there
 * are others. */
struct file_name {
    enum file_kind kind;
    struct run_id run;
    int32_t rank;
    /* Of a profile or a running mark. */
    uint32_t pid;
    bool is_from_this_host;
};

struct file_name file_name_parse(const char *name);

static inline bool is_names_file(const char *name)
{
    return fnmatch("*" CCT_NAMES_SUFFIX, name, FNM_PERIOD) == 0;
}

static inline bool is_rank_mark(enum file_kind kind)
{
    return kind >= STARTED_MARK && kind <= IDLE_MARK;
}

/* One of the small files that a job may have before its first profile. */
static inline bool is_mark(enum file_kind kind)
{
    return kind >= STARTED_MARK && kind <= SHARED_ID_FILE;
}

/*
 * For this process, or its host. `rank` may be CCT_NO_RANK. A shared id's file is named like a
 * rank's mark. Each is false if the path is too long.
 */
bool profile_path(char path[PATH_MAX], const char *directory, const struct run_id *run,
                  int32_t rank, unsigned sequence);
bool mark_path(char path[PATH_MAX], const char *directory, const struct run_id *run, int32_t rank,
               enum file_kind kind);
bool running_mark_path(char path[PATH_MAX], const char *directory, const struct run_id *run,
                       uint32_t pid);

#endif
