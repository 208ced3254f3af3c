/* Writes a warning in one system call, so that the lines of many ranks do not interleave. */
#include "lib/runtime/warn.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    LINE_SIZE = 1024
};

void warn_line(const char *format, ...)
{
    int saved_errno = errno;
    char line[LINE_SIZE] = "gpucct: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length++] = '\n';
    while (write(STDERR_FILENO, line, length) < 0 && errno == EINTR)
        continue;
    errno = saved_errno;
}
