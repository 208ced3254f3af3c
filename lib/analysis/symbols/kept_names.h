/* The files of names that symbolizers have left beside a run's profiles. */
#ifndef ANALYSIS_SYMBOLS_KEPT_NAMES_H
#define ANALYSIS_SYMBOLS_KEPT_NAMES_H

#include "lib/analysis/run/run.h"

/* Loads those beside a profile, once for each directory. Waits for a symbolizer that is at work. */
void kept_names_load_beside(struct run *run, const char *profile);

/* Does so again if the run has grown, as one that is followed does. */
void kept_names_refresh(struct run *run);

/* Loads those in a directory that are new or have changed, and waits for nobody. */
void kept_names_load(struct run *run, const char *directory);

#endif
