/* The names that gpucct gives the files in a run's directory. Any other file is the user's. */
#ifndef CCT_FILE_NAME_H
#define CCT_FILE_NAME_H

#include "cct/run_id.h"

#include <limits.h>

enum cct_file_kind {
    CCT_OTHER_FILE,
    /* RUN.[TAG.]HOST.PID.SEQUENCE.gpucct */
    CCT_PROFILE_FILE,
    /* Any other name that readers take: a merged profile, or one that the user has named. */
    CCT_USERS_PROFILE,
    /* RUN.TAG.started and RUN.TAG.idle are empty. The rank has not used a GPU, or ended without. */
    CCT_STARTED_MARK,
    CCT_IDLE_MARK,
    /* It is named after one of the profiles that it serves, and ends in .gpucct-names. */
    CCT_NAMES_FILE,
};

/* The tag has the id's key and starter, if there is a key, and the rank, if there are others. */
struct cct_file_name {
    enum cct_file_kind kind;
    struct cct_run_id run;
    int32_t rank;
    bool is_from_this_host;
};

struct cct_file_name cct_file_name_parse(const char *name);

bool cct_is_profile_name(const char *name);

/* For this process. `rank` may be CCT_NO_RANK. Both are false if the path is too long. */
bool cct_profile_path(char path[PATH_MAX], const char *directory, const struct cct_run_id *run,
                      int32_t rank, unsigned sequence);
bool cct_mark_path(char path[PATH_MAX], const char *directory, const struct cct_run_id *run,
                   int32_t rank, enum cct_file_kind kind);

#endif
