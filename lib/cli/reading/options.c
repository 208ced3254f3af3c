/* Checks a directory, and spells it as lib/analysis/symbols/search_path.h has it. */
#include "lib/cli/reading/options.h"

#include "lib/analysis/symbols/search_path.h"
#include "lib/cli/common/command.h"
#include "lib/common/job/environment.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

void add_to_search_path(const char *directory)
{
    char absolute[PATH_MAX];
    DIR *opened = realpath(directory, absolute) ? opendir(absolute) : NULL;
    if (!opened)
        exit(complain("cannot search '%s': %s; give --search-path a directory", directory,
                      strerror(errno)));
    closedir(opened);
    char escaped[2 * PATH_MAX];
    char *end = escaped;
    for (const char *next = absolute; *next; next++) {
        if (*next == ':' || *next == '\\')
            *end++ = '\\';
        *end++ = *next;
    }
    *end = '\0';
    if (!environment_append(ENV_SEARCH_PATH, escaped))
        exit(complain("out of memory"));
}
