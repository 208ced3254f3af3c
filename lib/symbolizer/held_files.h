/* The modules' files, held open from their first frame on, so that a rebuild cannot take them. */
#ifndef SYMBOLIZER_HELD_FILES_H
#define SYMBOLIZER_HELD_FILES_H

#include "lib/analysis/run/run.h"
#include "lib/common/directory/symbolizer_socket.h"

bool held_files_init(struct run *run);

/* Takes the message's descriptor, unless such a module is held. */
void held_files_add(struct symbolizer_message *message);

/* As `open_module` in struct run_options. */
int held_files_open(const struct run_module *module);

/* Distrusts the names from `first_frame` on, where a file has been overwritten in place. */
void held_files_check(uint32_t first_frame);

/* Lets go of the oldest files that live only by being held, if there are many. True if it did. */
bool held_files_trim(void);

#endif
