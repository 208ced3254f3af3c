/* The probe's entry points and its log. */
#include "test/gpu/probe.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int InitializeInjection(void);

bool probe_wants(const char *mode)
{
    const char *modes = getenv("PROBE");
    return modes && strstr(modes, mode);
}

void probe_log(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fprintf(stderr, "+%ld ", syscall(SYS_gettid) - getpid());
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}

__attribute__((constructor)) static void on_load(void)
{
    if (probe_wants("sanitizer"))
        probe_sanitizer();
}

__attribute__((visibility("default"))) int InitializeInjection(void)
{
    if (probe_wants("cupti") || probe_wants("empty"))
        probe_cupti();
    return 1;
}
