/* Redraws one line in place. */
#include "lib/cli/common/progress.h"

#include "cct/base/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define PERIOD_NS (100 * CCT_NS_PER_MS)

static const char bar[] = "##############################";

void show_progress(size_t done, size_t count)
{
    static uint64_t last_ns;
    static int drawn;
    uint64_t now = cct_now_ns();
    last_ns = last_ns ? last_ns : now;
    if (done == count) {
        if (drawn)
            fprintf(stderr, "\r%*s\r", drawn, "");
        drawn = 0;
        last_ns = 0;
    } else if (now - last_ns >= PERIOD_NS && isatty(STDERR_FILENO)) {
        int width = (int)sizeof bar - 1;
        drawn = fprintf(stderr, "\r[%-*.*s] %zu of %zu profiles", width,
                        (int)(done * (size_t)width / count), bar, done, count);
        last_ns = now;
    }
    fflush(stderr);
}
