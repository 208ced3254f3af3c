/* Colour, for a terminal whose user has not refused it. */
#ifndef CLI_COMMON_COLOUR_H
#define CLI_COMMON_COLOUR_H

#include <stdbool.h>

enum colour {
    COLOUR_PLAIN,
    COLOUR_HEADING,
    /* A file and line of the program's. */
    COLOUR_PLACE,
    COLOUR_FAINT,
    COLOUR_BAD,
    COLOUR_GOOD,
};

/* Whether standard output is to have colour. */
bool colour_is_wanted(void);

/* Writes nothing unless it is. End with COLOUR_PLAIN. */
void set_colour(enum colour colour);

/* A whole line in COLOUR_HEADING. */
void print_heading(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
