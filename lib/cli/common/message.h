/* What the command says on standard error. */
#ifndef CLI_COMMON_MESSAGE_H
#define CLI_COMMON_MESSAGE_H

#include <stddef.h>

enum {
    EXIT_BAD_USAGE = 2
};

/* Each prints one line. complain returns EXIT_BAD_USAGE. */
void remark(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define complain(...) (remark(__VA_ARGS__), EXIT_BAD_USAGE)

/* The lines that a command can print without pushing its remarks off the screen. */
size_t screen_lines_left(void);

#endif
