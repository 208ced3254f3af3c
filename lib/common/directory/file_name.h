/* The names that gpucct gives the files in a run's directory. Any other file is the user's. */
#ifndef CCT_FILE_NAME_H
#define CCT_FILE_NAME_H

#include "cct/format/format.h"
#include "lib/common/job/run_id.h"

#include <fnmatch.h>
#include <limits.h>

enum cct_file_kind {
    CCT_OTHER_FILE,
    /* RUN.[TAG.]HOST.PID.SEQUENCE.gpucct */
    CCT_PROFILE_FILE,
    /* Any other name that readers take: a merged profile, or one that the user has named. */
    CCT_USERS_PROFILE,
    /*
     * RUN.TAG.started, .crashed and .idle are empty. The rank has not used a GPU yet, has lost a
     * process before it did, or has ended well without.
     */
    CCT_STARTED_MARK,
    CCT_CRASHED_MARK,
    CCT_IDLE_MARK,
    /* RUN.[TAG.]HOST.PID.running is empty too. A starter holds it while it has no profile. */
    CCT_RUNNING_MARK,
    /* RUN.TAG.joint has the number that starters share if they join one another. */
    CCT_JOINT_FILE,
    /* It is named after one of the profiles that it serves, and ends in .gpucct-names. */
    CCT_NAMES_FILE,
};

/* The tag has the id's key and starter, if there is a key, its step, if any, and the rank, if there
 * are others. */
struct cct_file_name {
    enum cct_file_kind kind;
    struct cct_run_id run;
    int32_t rank;
    /* Of a profile or a running mark. */
    uint32_t pid;
    bool is_from_this_host;
};

struct cct_file_name cct_file_name_parse(const char *name);

bool cct_is_profile_name(const char *name);

static inline bool cct_is_names_file(const char *name)
{
    return fnmatch("*" CCT_NAMES_SUFFIX, name, FNM_PERIOD) == 0;
}

static inline bool cct_is_rank_mark(enum cct_file_kind kind)
{
    return kind >= CCT_STARTED_MARK && kind <= CCT_IDLE_MARK;
}

/* One of the small files that a job may have before its first profile. */
static inline bool cct_is_mark(enum cct_file_kind kind)
{
    return kind >= CCT_STARTED_MARK && kind <= CCT_JOINT_FILE;
}

/*
 * For this process, or its host. `rank` may be CCT_NO_RANK. A joint file is named like a rank's
 * mark. Each is false if the path is too long.
 */
bool cct_profile_path(char path[PATH_MAX], const char *directory, const struct cct_run_id *run,
                      int32_t rank, unsigned sequence);
bool cct_mark_path(char path[PATH_MAX], const char *directory, const struct cct_run_id *run,
                   int32_t rank, enum cct_file_kind kind);
bool cct_running_mark_path(char path[PATH_MAX], const char *directory, const struct cct_run_id *run,
                           uint32_t pid);

#endif
