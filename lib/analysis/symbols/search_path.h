/* Finds binaries and debug files by build id, under the directories that the user has named. */
#ifndef ANALYSIS_SYMBOLS_SEARCH_PATH_H
#define ANALYSIS_SYMBOLS_SEARCH_PATH_H

#include "lib/analysis/run/run.h"

/* Directories with colons between them. A backslash makes the next character part of a name. */
#define ENV_SEARCH_PATH "GPUCCT_SEARCH_PATH"

/* The module's file that tells most; its path is NULL if there is none. The first call looks at
 * every file. */
struct found_file search_path_find(struct run *run, const struct run_module *module);

#endif
