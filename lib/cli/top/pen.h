/* Where the text of `gpucct top` goes: to standard output, or onto the screen. */
#ifndef CLI_TOP_PEN_H
#define CLI_TOP_PEN_H

#include "lib/cli/common/colour.h"

#include <stdio.h>

struct pen {
    FILE *out;
    void (*set_colour)(enum colour colour);
};

#endif
