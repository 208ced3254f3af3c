/* The terminal as a full screen that gives keys, and is left as it was found. */
#ifndef CLI_TOP_TERMINAL_H
#define CLI_TOP_TERMINAL_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Any other key is its character. */
enum key {
    KEY_TIMEOUT = 256,
    /* The window changed, or the process was continued. */
    KEY_REDRAW,
    /* The input closed. */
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
    sigset_t mask;
    int signals;
};

/* Whether standard input and output are a terminal that can move its cursor. */
bool terminal_is_usable(void);

/* False, with errno set. Until it is closed, a fatal signal puts the terminal back first. */
bool terminal_open(struct terminal *terminal);
void terminal_close(const struct terminal *terminal);

/* Waits until `deadline_ns` on the monotonic clock. Sees to Ctrl-Z itself. */
int terminal_next_key(const struct terminal *terminal, uint64_t deadline_ns);

/* Moves to a row, counted from 1, and clears it. */
void terminal_begin_row(unsigned row);

/* Clears the last column, in which all that passed the right edge has piled up. */
void terminal_end_row(unsigned columns);

#endif
