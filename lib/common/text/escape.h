/* The runtime's own escaping of its warnings, since it links no Unicode library. */
#ifndef COMMON_TEXT_ESCAPE_H
#define COMMON_TEXT_ESCAPE_H

#include <stddef.h>

/* Turns control characters and direction overrides into \xNN, and cuts what passes `size`. */
void escape_line(char *line, size_t size);

#endif
