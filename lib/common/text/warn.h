/* The runtime's only way to speak: one line on standard error. */
#ifndef COMMON_TEXT_WARN_H
#define COMMON_TEXT_WARN_H

#include <stdatomic.h>

/*
 * Bypasses stdio, whose buffers and locks are the program's. Keeps errno, raises no signal, and is
 * silent once standard error is another file than it was at the start.
 */
void warn_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define WARN_ONCE(...)                                                                             \
    do {                                                                                           \
        static atomic_flag warned = ATOMIC_FLAG_INIT;                                              \
        if (!atomic_flag_test_and_set(&warned))                                                    \
            warn_line(__VA_ARGS__);                                                                \
    } while (0)

#endif
