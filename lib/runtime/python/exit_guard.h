/*
 * An interpreter that exits frees the frames of its daemon threads, even of one that is inside a
 * GPU call. The guard stops other threads from reading theirs first, and waits for those that are.
 */
#ifndef RUNTIME_PYTHON_EXIT_GUARD_H
#define RUNTIME_PYTHON_EXIT_GUARD_H

#include "lib/runtime/python/interpreter.h"

#include <stdatomic.h>

/* One for each thread slot, zeroed at first. It must never move. */
struct frame_reader {
    _Atomic bool is_reading;
    bool is_listed;
    struct frame_reader *next;
};

enum guard_state {
    GUARD_ABSENT,
    GUARD_REQUESTED,
    GUARD_SET,
    GUARD_CLOSED,
    /* The interpreter is gone, and the program may start another. */
    GUARD_ENDED,
};

extern _Atomic enum guard_state guard_state;

/* For each library as it starts. An import holds the GIL, so that no exit can be under way. */
void exit_guard_prepare(void);

bool exit_guard_admits(struct frame_reader *reader);

/* Whether another thread has begun or finished the interpreter's exit. */
bool exit_guard_has_shut_out_thread(void);

/* Gives the thread's state, or NULL. False if it has one that it may not read. Leave either way. */
static inline bool exit_guard_enter(struct frame_reader *reader, python_object *state)
{
    /* The guard stores its state and then loads this, so one of us sees the other's store. */
    reader->is_reading = true;
    bool is_guarded = guard_state == GUARD_SET && reader->is_listed;
    *state = python.PyGILState_GetThisThreadState();
    if (is_guarded || !*state)
        return true;
    /* The exit may have finished meanwhile, and freed the state. */
    bool is_admitted = exit_guard_admits(reader);
    *state = is_admitted ? python.PyGILState_GetThisThreadState() : NULL;
    return is_admitted;
}

static inline void exit_guard_leave(struct frame_reader *reader)
{
    atomic_store_explicit(&reader->is_reading, false, memory_order_release);
}

#endif
