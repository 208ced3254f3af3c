/* The endings of the names of gpucct's files. */
#ifndef CCT_FORMAT_SUFFIX_H
#define CCT_FORMAT_SUFFIX_H

#include <fnmatch.h>
#include <stdbool.h>

#define CCT_FILE_SUFFIX ".gpucct"
/* Of a file beside the profiles that has names for their frames. */
#define CCT_NAMES_SUFFIX ".gpucct-names"

static inline bool cct_is_profile_name(const char *name)
{
    return fnmatch("*" CCT_FILE_SUFFIX, name, FNM_PERIOD) == 0;
}

#endif
