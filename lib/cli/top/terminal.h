/* The terminal as a full screen that gives keys, and is left as it was found. */
#ifndef TOP_TERMINAL_H
#define TOP_TERMINAL_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <termios.h>

/* Any other key is its character. */
enum key {
    KEY_TIMEOUT = 256,
    /* The window changed, or the process was continued. */
    KEY_REDRAW,
    /* The input closed, or a signal asks for the end. */
    KEY_HANG_UP,
    KEY_UP,
    KEY_DOWN,
    KEY_RIGHT,
    KEY_LEFT,
    KEY_HOME,
    KEY_END,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
};

struct terminal {
    struct termios settings;
    sigset_t mask;
    int signals;
    int fatal_signal;
};

/* Whether standard input and output are a terminal that can move its cursor. */
bool terminal_is_usable(void);

/* False, with errno set. */
bool terminal_open(struct terminal *terminal);

/* If a signal asked for the end, the process dies of it here. */
void terminal_close(struct terminal *terminal);

/* Waits until `deadline_ns` on the monotonic clock. Sees to Ctrl-Z itself. */
int terminal_next_key(struct terminal *terminal, uint64_t deadline_ns);

/* Moves to a row, counted from 1, and clears it. What passes the right edge is lost. */
void terminal_begin_row(unsigned row);

#endif
