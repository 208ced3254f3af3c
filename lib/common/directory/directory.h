/* The output directory: where it is, and how it is made. */
#ifndef COMMON_DIRECTORY_DIRECTORY_H
#define COMMON_DIRECTORY_DIRECTORY_H

#include "cct/base/error.h"
#include "lib/common/directory/file_name.h"

#include <limits.h>

/* The absolute form of `given`, or of gpucct-PROGRAM-RUN if that is NULL. In a job of several
 * programs, PROGRAM is `job`. False if too long. */
bool directory_path(char path[PATH_MAX], const char *given, const char *program, const char *run);

/* Creates the directory and its parents, and checks that files can safely be made in it. */
bool directory_create(const char *path, struct cct_error *error);

#endif
