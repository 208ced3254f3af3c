/* Names the frames of each process's generated code from its perf map, while the process lasts. */
#ifndef SYMBOLIZER_GENERATED_NAMES_H
#define SYMBOLIZER_GENERATED_NAMES_H

#include "lib/analysis/merge/merge.h"
#include "lib/common/directory/symbolizer_socket.h"

/* For a REQUEST_HOLD. If that is for generated code, takes its descriptor and returns true. */
bool generated_names_hold(struct symbolizer_message *message);

/* Brings the run's names for one profile up to date. True if any has changed. */
bool generated_names_update(const struct merge *merge, bool has_ended);

/* Forgets a process, whose id and map may now become another's. */
void generated_names_drop(const struct symbolizer_request *process);

#endif
