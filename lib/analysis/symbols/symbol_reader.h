/* Reads what a merged profile or a file of names stores: frames' names, and what was skipped. */
#ifndef ANALYSIS_SYMBOLS_SYMBOL_READER_H
#define ANALYSIS_SYMBOLS_SYMBOL_READER_H

#include "lib/analysis/run/run.h"

#define SKIPPED_PROPERTY "skipped"

/* Adds the names in one file, but for those that the run knows. */
bool symbol_reader_load(struct run *run, const char *path, struct cct_error *error);

#endif
