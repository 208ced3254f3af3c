/* What is known of kernels apart from their call paths: their modules, and how they were launched.
 */
#ifndef RUNTIME_ROWS_KERNELS_H
#define RUNTIME_ROWS_KERNELS_H

#include "lib/runtime/rows/operation.h"
#include "lib/runtime/timeline/timeline.h"

/* Adds to the function table. `function.name` is filled in here. */
void kernels_note_function(const char *name, struct cct_function function);

/*
 * Counts a launch of the row's kernel under its configuration. `work` gives its start and its
 * length, or is NULL if it has no time. True if it is this thread's first under that configuration.
 */
bool kernels_note_launch(const struct row_ref *row, const struct cct_configuration_key *key,
                         const struct timeline_work *work);

/* The same on a driver's thread, which must take no thread's number. */
void kernels_note_launch_without_slot(const struct row_ref *row,
                                      const struct cct_configuration_key *key,
                                      const struct timeline_work *work);

#endif
