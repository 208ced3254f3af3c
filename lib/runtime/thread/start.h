/* Opens the process's profile when there is first something to record. */
#ifndef RUNTIME_THREAD_START_H
#define RUNTIME_THREAD_START_H

#include "lib/runtime/process/process.h"

/* The writer, on first use and from then on. NULL, after one warning, if there can be none. */
struct cct_writer *process_start(void);

/* Has `function` called in each process whose profile has just been opened. */
void process_on_start(void (*function)(void));

/* False if this process never had anything to record. */
bool process_has_tried_to_start(void);

#endif
