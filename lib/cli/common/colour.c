/* Colour for text that is printed line by line. */
#include "lib/cli/common/colour.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool colour_is_wanted(void)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && refusal[0]) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

void set_colour(enum colour colour)
{
    static const char *const codes[] = {
        [COLOUR_PLAIN] = "0", [COLOUR_HEADING] = "1", [COLOUR_PLACE] = "36",
        [COLOUR_FAINT] = "2", [COLOUR_BAD] = "31",    [COLOUR_GOOD] = "32"};
    static bool decided;
    static bool wanted;
    wanted = decided ? wanted : colour_is_wanted();
    decided = true;
    if (wanted)
        printf("\033[%sm", codes[colour]);
}

void print_heading(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_colour(COLOUR_HEADING);
    vprintf(format, arguments);
    set_colour(COLOUR_PLAIN);
    va_end(arguments);
    putchar('\n');
}
