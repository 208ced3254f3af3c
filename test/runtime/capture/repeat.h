/* Runs a scenario three times from one place, and prints how many of those had their stack walked.
 */
#ifndef TEST_RUNTIME_CAPTURE_REPEAT_H
#define TEST_RUNTIME_CAPTURE_REPEAT_H

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>

static _Thread_local long probes;

/* A walk probes every new page through this function of the C library. Link with -rdynamic. */
long count_probes(long number, ...) __asm__("syscall");

long count_probes(long number, ...)
{
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    long words[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(list, long);
    va_end(list);
    probes += number == SYS_rt_sigprocmask;
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

static inline __attribute__((always_inline)) void repeat(void (*scenario)(void))
{
    int walks = 0;
    for (volatile int i = 0; i < 3; i++) {
        long before = probes;
        scenario();
        walks += probes > before;
    }
    printf("walks=%d\n", walks);
}

#endif
