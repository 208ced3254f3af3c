/* Keeps two runs from mixing in one directory. Each process decides alone, and all decide alike. */
#ifndef COMMON_DIRECTORY_CLAIM_H
#define COMMON_DIRECTORY_CLAIM_H

#include "lib/common/directory/file_name.h"

#include <stddef.h>

enum occupant {
    /* The directory is free, or is this run's. */
    NOBODY,
    OTHER_RUN,
    /* An earlier launch under this run's name. */
    NAMESAKE,
};

enum obstacle {
    NO_OBSTACLE,
    /* Merged, renamed, or no profile at all: never removed. */
    USERS_FILE,
    LIVE_FILE,
    UNREMOVABLE_FILE,
};

struct claim {
    enum occupant occupant;
    /* Why the occupant cannot be removed, and the file in question. */
    enum obstacle obstacle;
    char file[NAME_MAX + 1];
};

/* With `force` an occupant is removed, unless any of its files must stay. */
struct claim claim_directory(const char *directory, const struct run_id *run, bool force);

/*
 * Turns a directory that is taken into the first that is not: DIRECTORY-RUN if another run has it,
 * and then with .2, .3 and so on. False if there is none.
 */
bool claim_beside(char directory[PATH_MAX], const struct run_id *run, enum occupant occupant);

/* Whether the launch has a profile there; or, with a rank, whether that rank of this step has. */
bool has_profile(const char *directory, const struct run_id *run, int32_t rank);

/* Whether this starter has one there, other than those of the other ranks of this step. */
bool has_earlier_profile(const char *directory, const struct run_id *run, int32_t rank);

#endif
