/*
 * When the process is recorded: while the options' window is open and the program has not paused.
 * This keeps `recording_paused`, and the profile's account of wall time. Safe on any thread.
 */
#ifndef RUNTIME_PROCESS_WINDOW_H
#define RUNTIME_PROCESS_WINDOW_H

#include "cct/write/writer.h"

/* When the runtime is loaded. `on_change` is told in turn of each pause's beginning and end, under
 * a lock. `after_pause` follows an end, without it. */
void window_load(void (*on_change)(bool is_paused, uint64_t now_ns), void (*after_pause)(void));

/* For the thread that opens the profile, before any other can record. */
void window_attach(struct cct_writer *writer);

struct recorded_time {
    /* A monotonic clock that stands still during a pause. */
    int64_t ns;
    bool is_paused;
};

/* It is right before there is a profile too, and takes a lock only at an edge that is met then. */
struct recorded_time window_now(void);

/* gpucct_pause and gpucct_resume. */
void window_pause(void);
void window_resume(void);

/* A vendor's calls, such as cuProfilerStart. Without --from-profiler-start they do nothing. */
void window_profiler_start(void);
void window_profiler_stop(void);

/* Call now and then, so that a profile which is not finished knows how long its process has run. */
void window_note_alive(void);

/* For the process's end. */
void window_warn_if_unopened(void);

#endif
