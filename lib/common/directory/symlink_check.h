/* Links that someone else has planted in a directory that everyone can write to. */
#ifndef CCT_LINKS_H
#define CCT_LINKS_H

#include "cct/base/error.h"

/* Fails if the absolute `path`, as far as it exists, leads through one. */
bool cct_check_links(const char *path, struct cct_error *error);

#endif
