/* The writer of this process's profile, and what could not be written. A forked child has its own.
 */
#ifndef RUNTIME_PROCESS_PROCESS_H
#define RUNTIME_PROCESS_PROCESS_H

#include "cct/write/writer.h"

/* The writer if the process is recording, else NULL. */
struct cct_writer *process_writer(void);

/* For the one thread that opens the profile: the writer to open, and then to let others use. */
struct cct_writer *process_unopened_writer(void);
void process_begin_recording(void);

/* How often that has happened here and in the forked process's ancestors. */
extern _Atomic uint64_t profiles_opened;

/* Only window.c changes it. */
extern _Atomic bool recording_paused;

/* Counts a loss in the profile, if there is one. A dropped operation also warns once. */
void process_lose(enum cct_loss loss, uint64_t count);

/* Warns once. It is silent in a process that records nothing, which has said so. */
void process_warn_of_shortage(void);

/* Counts, and warns of, a detail beside the totals for which there was no room. */
void process_lose_detail(void);

/* True once: a lack of disk space or memory gets one warning, whatever it touches. */
bool process_is_first_shortage(void);

#endif
