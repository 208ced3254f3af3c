/* The terminal as a full screen that gives keys, and is left as it was found. */
#ifndef CLI_TOP_TERMINAL_H
#define CLI_TOP_TERMINAL_H

#include "lib/cli/top/pen.h"

#include <curses.h>
#include <stdint.h>

/* Beside the keys of curses. */
enum {
    KEY_NONE = ERR,
    KEY_HANG_UP = KEY_MAX + 1,
};

/* It must not be moved. Its size is in LINES and COLS. */
struct terminal {
    /* It writes to `row`, up to the last column but one. */
    struct pen pen;
    int row;
};

/* Whether standard input and output can be a screen. It says so if only TERM is in the way. */
bool terminal_is_usable(void);

/* Until it is closed, a fatal signal puts the terminal back first. */
bool terminal_open(struct terminal *terminal);
void terminal_close(const struct terminal *terminal);

/* Clears the next row, or the first after terminal_show, for the pen. */
void terminal_next_row(struct terminal *terminal);
void terminal_show(struct terminal *terminal);

/* Waits at most until `deadline_ns` on the monotonic clock. */
int terminal_next_key(uint64_t deadline_ns);

#endif
