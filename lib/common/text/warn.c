/* Writes a warning in one system call, so that the lines of many ranks do not interleave. */
#include "lib/common/text/warn.h"

#include "cct/base/keep.h"
#include "lib/common/text/escape.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LINE_SIZE = 1024,
    LONGEST_WAIT_MS = 2000,
};

/* Stays zero, which no file matches, if the process starts without standard error. */
static struct stat first_stream;

__attribute__((constructor(101))) static void note_stream(void)
{
    KEEP_ERRNO;
    fstat(STDERR_FILENO, &first_stream);
}

/* The program may have closed standard error, and given its number to a file of data. */
static bool is_first_stream(void)
{
    struct stat now;
    return fstat(STDERR_FILENO, &now) == 0 && now.st_dev == first_stream.st_dev &&
           now.st_ino == first_stream.st_ino;
}

/* A pipe that nobody drains would hold the program up for good. */
static bool has_room(void)
{
    return poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, LONGEST_WAIT_MS) != 0;
}

/* A pipe without a reader, and a file at its size limit, raise signals that end the program. */
static void write_without_signals(const char *line, size_t length)
{
    sigset_t fatal;
    sigset_t before;
    sigset_t pending;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    sigpending(&pending);
    ssize_t written;
    do
        written = write(STDERR_FILENO, line, length);
    while (written < 0 && errno == EINTR);
    int raised = errno == EPIPE ? SIGPIPE : SIGXFSZ;
    if (written < 0 && !sigismember(&pending, raised)) {
        sigemptyset(&fatal);
        sigaddset(&fatal, raised);
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void warn_line(const char *format, ...)
{
    KEEP_ERRNO;
    char line[LINE_SIZE] = "gpucct: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    escape_line(line, sizeof line);
    length = strlen(line);
    line[length++] = '\n';

    DEFER_CANCELLATION;
    if (is_first_stream() && has_room())
        write_without_signals(line, length);
}
