/* A list with room for each source. */
#include "lib/runtime/flush.h"

#include <stdatomic.h>

enum {
    MAX_SOURCES = 4
};

static struct source {
    void (*_Atomic flush)(void);
    void (*_Atomic forced)(void);
} sources[MAX_SOURCES];

void flush_register_forced(void (*flush)(void), void (*forced)(void))
{
    static _Atomic unsigned count;
    struct source *source = &sources[count++ % MAX_SOURCES];
    source->flush = flush;
    source->forced = forced;
}

void flush_register(void (*flush)(void))
{
    flush_register_forced(flush, flush);
}

void flush_sources(void)
{
    for (int i = 0; i < MAX_SOURCES; i++) {
        if (sources[i].flush)
            sources[i].flush();
    }
}

void flush_sources_for_good(void)
{
    for (int i = 0; i < MAX_SOURCES; i++) {
        if (sources[i].forced)
            sources[i].forced();
    }
}
