/* The profiles of the node's processes, whose call paths are merged into one run as they grow. */
#ifndef SYMBOLIZER_CLIENTS_H
#define SYMBOLIZER_CLIENTS_H

#include "lib/analysis/run/run.h"
#include "lib/common/directory/symbolizer_socket.h"

/* For a REQUEST_FOLLOW or a REQUEST_FINISH. Takes the descriptors that it needs. */
void clients_add(struct symbolizer_message *message);

/* Adds the new contexts and leaves to the run. One that has ended is read for the last time. */
void clients_read(struct run *run);

/* Gives their generated code the names that their perf maps have now. True if any has changed. */
bool clients_name_generated_code(void);

void clients_drop_ended(void);
bool clients_remain(void);

#endif
