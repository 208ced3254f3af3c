/* Chooses the directory and the name of this process's profile. */
#ifndef RUNTIME_OUTPUT_PLACEMENT_H
#define RUNTIME_OUTPUT_PLACEMENT_H

#include "cct/base/error.h"

#include <limits.h>

/* Creates the run's directory, or one beside it if another run is there. */
bool placement_choose_directory(char directory[PATH_MAX], bool force, struct cct_error *error);

/* The same without a warning, for a process that may never record. */
bool placement_find_directory(char directory[PATH_MAX], struct cct_error *error);

/* Calls `create` with this process's names in turn in `path`, while it gives EEXIST. */
int placement_take_name(char path[PATH_MAX], const char *directory, int (*create)(void *data),
                        void *data);

#endif
