/* A list with room for each source. */
#include "lib/runtime/flush.h"

#include <stdatomic.h>

enum {
    MAX_SOURCES = 4
};

static void (*_Atomic flushes[MAX_SOURCES])(void);

void flush_register(void (*flush)(void))
{
    static _Atomic unsigned count;
    flushes[count++ % MAX_SOURCES] = flush;
}

void flush_sources(void)
{
    for (int i = 0; i < MAX_SOURCES; i++) {
        if (flushes[i])
            flushes[i]();
    }
}
