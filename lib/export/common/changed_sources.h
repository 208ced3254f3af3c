/* Exports show source files as they are now, which may not be what ran. */
#ifndef EXPORT_COMMON_CHANGED_SOURCES_H
#define EXPORT_COMMON_CHANGED_SOURCES_H

#include "lib/analysis/tree/tree.h"

/* Adds a warning to the run if files of the tree were written after the run's start. */
void warn_of_changed_sources(struct run *run, const struct tree *tree);

#endif
