/* Bounds the names that a program brings, so that a loop which makes ever new ones leaves room. */
#ifndef RUNTIME_RANGES_RANGE_NAMES_H
#define RUNTIME_RANGES_RANGE_NAMES_H

#include "lib/common/text/numbered.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* Longer names are cut. */
    RANGE_NAME_SIZE = 1024
};

/* Each has its own quota. */
enum name_use {
    NAME_OF_RANGE,
    /* A range that is counted and timed, and has held no operation so far. */
    NAME_OF_TALLY,
    NAME_OF_MARK,
    NAME_IN_TIMELINE,
    NAME_OF_HANDLE,
    /* That of a kernel or of data. Its counters are replaced from the start. */
    NAME_OF_LABEL,
    NAME_USES,
};

/* How full the tables are that the names lead to, in eighths of what is meant for them. */
enum {
    /* New names lose their counters' numbers. */
    CROWDED_EIGHTHS = 4,
    /* So do those that were kept before. */
    OVERCROWDED_EIGHTHS = 8,
    /* Few numbers make a counter in every family, and not only in those that keep growing. */
    CRAMMED_EIGHTHS = 9,
};

struct admitted_name {
    /* The name itself, or what to record in its place. */
    const char *text;
    /* The name itself is one of the bounded number that are remembered. */
    bool is_kept;
    /* More is lost than a new name's number. */
    bool is_loss;
};

/* Takes a lock. The text may be in `room`. */
struct admitted_name range_name_admit(enum name_use use, uint32_t eighths, const char *name,
                                      char room[RANGE_NAME_SIZE]);

/* Copies `name`, cut at a character's end if it is too long. Returns the size used. */
size_t range_name_copy(char copy[RANGE_NAME_SIZE], const char *name);

#endif
