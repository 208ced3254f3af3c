/* What a merged profile or a file of names carries: the names of frames, and what was left out. */
#ifndef ANALYSIS_SYMBOLS_SYMBOL_READER_H
#define ANALYSIS_SYMBOLS_SYMBOL_READER_H

#include "lib/analysis/run/run.h"

#define SKIPPED_PROPERTY "skipped"

/* Adds that of the file around a member, or of those beside any other profile, unless it is there.
 */
void carried_load(struct run *run, struct cct_place place);

/* Adds the names in one file, but for those that the run knows. */
bool carried_load_file(struct run *run, const char *path, struct cct_error *error);

/* Once all is loaded: what merged files had to skip stays skipped, unless it has now been read. */
void carried_add_skips(struct run *run);

#endif
