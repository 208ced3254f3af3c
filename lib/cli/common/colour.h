/* Colour, for a terminal whose user has not refused it. */
#ifndef CLI_COMMON_COLOUR_H
#define CLI_COMMON_COLOUR_H

enum colour {
    COLOUR_PLAIN,
    COLOUR_HEADING,
    /* A file and line of the program's. */
    COLOUR_PLACE,
    COLOUR_FAINT,
    COLOUR_BAD,
    COLOUR_GOOD,
};

/* Writes nothing unless standard output is to have colour. End with COLOUR_PLAIN. */
void set_colour(enum colour colour);

#endif
