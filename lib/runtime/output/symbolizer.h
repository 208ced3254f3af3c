/* How a process has its names kept: another process reads them, and writes them beside it. */
#ifndef RUNTIME_OUTPUT_SYMBOLIZER_H
#define RUNTIME_OUTPUT_SYMBOLIZER_H

#include "lib/common/directory/symbolizer_socket.h"

/* From now on the output directory has a copy of the profile, whose path is kept up to date. */
void symbolizer_note_copy(const char *path);

/*
 * Hands over a module's file, before any frame in it is recorded. The first call starts the node's
 * symbolizer if there is none. Call it inside the fork gate, and with cancellation disabled.
 */
void symbolizer_hold(const struct symbolizer_message *module);

/* Waits, for at most THREAD_WAIT_NS, until the names of all that was recorded are in the
 * directory. */
void symbolizer_finish(void);

/* The same wait, for a process that goes on. */
void symbolizer_catch_up(void);

/* Has the profile followed again after that, or in the file to which it has been written again. */
void symbolizer_resume(void);

#endif
