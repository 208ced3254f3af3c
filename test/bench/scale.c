/* Visits many call paths. usage: scale PATHS bare|wait, where `wait` makes a GPU call in each. */
#include "test/api/client.h"

#include <stdbool.h>

enum {
    DIGITS = 7,
};

static bool waits;

/* clang-format off */
#define TEN(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9)
#define DECLARE(digit) FRAME static void step##digit(long rest, int levels);
#define ENTRY(digit) step##digit,
#define DEFINE(digit)                                                                              \
    FRAME static void step##digit(long rest, int levels)                                           \
    {                                                                                              \
        if (levels > 0)                                                                            \
            steps[rest / powers[levels - 1] % 10](rest, levels - 1);                               \
        else                                                                                       \
            EXPECT(waits ? clFinish(queue) == CL_SUCCESS : gpucct_context() != GPUCCT_NO_CONTEXT); \
        __asm__ volatile("# " #digit);                                                             \
    }

TEN(DECLARE)
static void (*const steps[])(long, int) = {TEN(ENTRY)};
static const long powers[DIGITS] = {1, 10, 100, 1000, 10000, 100000, 1000000};
TEN(DEFINE)
/* clang-format on */

int main(int count, char **words)
{
    EXPECT(count == 3);
    waits = strcmp(words[2], "wait") == 0;
    if (waits)
        open_device();
    for (long path = strtol(words[1], NULL, 10); path-- > 0;)
        step0(path, DIGITS);
    return EXIT_SUCCESS;
}
