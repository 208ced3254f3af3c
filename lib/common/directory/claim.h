/* Keeps two runs from mixing in one directory. Each process decides alone, and all decide alike. */
#ifndef CCT_CLAIM_H
#define CCT_CLAIM_H

#include "lib/common/directory/file_name.h"

#include <stddef.h>

enum cct_occupant {
    /* The directory is free, or is this run's. */
    CCT_NOBODY,
    CCT_OTHER_RUN,
    /* An earlier launch under this run's name. */
    CCT_NAMESAKE,
};

enum cct_obstacle {
    CCT_NO_OBSTACLE,
    /* Merged, renamed, or no profile at all: never removed. */
    CCT_USERS_FILE,
    CCT_LIVE_FILE,
    CCT_UNREMOVABLE_FILE,
};

struct cct_claim {
    enum cct_occupant occupant;
    /* Why the occupant cannot be removed, and the file in question. */
    enum cct_obstacle obstacle;
    char file[NAME_MAX + 1];
};

/* With `force` an occupant is removed, unless any of its files must stay. */
struct cct_claim cct_claim(const char *directory, const struct cct_run_id *run, bool force);

/*
 * Turns a directory that is taken into the first that is not: DIRECTORY-RUN if another run has it,
 * and then with .2, .3 and so on. False if there is none.
 */
bool cct_claim_beside(char directory[PATH_MAX], const struct cct_run_id *run,
                      enum cct_occupant occupant);

/* Whether the launch has a profile there; or, with a rank, whether that rank of this step has. */
bool cct_has_profile(const char *directory, const struct cct_run_id *run, int32_t rank);

/* Whether this starter has one there, other than those of the other ranks of this step. */
bool cct_has_earlier_profile(const char *directory, const struct cct_run_id *run, int32_t rank);

#endif
