/* Finds a library of the CUDA toolkit at run time. */
#ifndef CUDA_TOOLKIT_H
#define CUDA_TOOLKIT_H

#include "cct/error.h"

enum {
    TOOLKIT_CHOICES = 2
};

struct toolkit_library {
    /* In order of preference; the second of each may be NULL. */
    const char *sonames[TOOLKIT_CHOICES];
    const char *folders[TOOLKIT_CHOICES];
    const char *folder_at_build_time;
    /* The variable that overrides the search. */
    const char *variable;
};

/* Never close the result: unloading these libraries has been seen to crash. */
void *toolkit_open(const struct toolkit_library *wanted, struct cct_error *error);

/* The file that holds a function, or "". */
const char *toolkit_path_of(void *function);

#endif
