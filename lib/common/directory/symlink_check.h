/* Links that someone else has planted in a directory that everyone can write to. */
#ifndef COMMON_DIRECTORY_SYMLINK_CHECK_H
#define COMMON_DIRECTORY_SYMLINK_CHECK_H

#include "cct/base/error.h"

/* Fails if the absolute `path`, as far as it exists, leads through one. */
bool check_symlinks(const char *path, struct cct_error *error);

#endif
