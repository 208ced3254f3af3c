/* Finds the names that are stored with a run: in a merged file, or in the symbolizers' files. */
#ifndef ANALYSIS_SYMBOLS_STORED_NAMES_H
#define ANALYSIS_SYMBOLS_STORED_NAMES_H

#include "lib/analysis/run/run.h"

/*
 * Loads those of the merged file around a profile, or else those beside it; each only once. Waits
 * for a symbolizer that is at work.
 */
void stored_names_load(struct run *run, struct cct_place place);

/* Loads one of so many parts of those in a directory. The function above then leaves it alone. */
void stored_names_load_part(struct run *run, const char *directory, uint32_t part, uint32_t parts);

/* Looks beside the profiles again if the run has grown, as one that is followed does. */
void stored_names_refresh(struct run *run);

/* Loads those in a directory that are new or have changed, and waits for nobody. */
void stored_names_load_directory(struct run *run, const char *directory);

#endif
