/* Finds a library of the CUDA toolkit at run time. */
#ifndef COMMON_CUDA_TOOLKIT_H
#define COMMON_CUDA_TOOLKIT_H

#include "cct/base/error.h"

#include <limits.h>

enum {
    TOOLKIT_CHOICES = 2
};

struct toolkit_library {
    /* In order of preference; the second of each may be NULL. */
    const char *sonames[TOOLKIT_CHOICES];
    const char *folders_in_toolkit[TOOLKIT_CHOICES];
    const char *folders_in_wheels[TOOLKIT_CHOICES];
    const char *folder_at_build_time;
    /* The variable that overrides the search, and the package that pip would install. */
    const char *variable;
    const char *wheel;
};

/* Set this to find what the Python of the shell's active environment would. */
extern bool toolkit_searches_for_python;

/*
 * Takes the program's own copy if it is loaded, and else loads a private one. Gives its file in
 * `path`. Never close the result: unloading these libraries has been seen to crash.
 */
void *toolkit_open(const struct toolkit_library *wanted, char path[PATH_MAX],
                   struct cct_error *error);

#endif
