/* Messages hold users' text, so they are made printable. */
#include "lib/cli/common/message.h"

#include "lib/analysis/util/string_pool.h"

#include <stdarg.h>
#include <stdlib.h>

void remark(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fputs("gpucct: ", stderr);
    write_printable(stderr, length < 0 ? "out of memory" : text);
    fputc('\n', stderr);
    if (length >= 0)
        free(text);
}
