/* A list with room for each source. */
#include "lib/runtime/process/sources.h"

#include <stdatomic.h>

enum {
    MAX_SOURCES = 4
};

static void (*_Atomic flushes[MAX_SOURCES])(void);
static const struct forced_flush *_Atomic forced;

void flush_register(void (*flush)(void))
{
    static _Atomic unsigned count;
    flushes[count++ % MAX_SOURCES] = flush;
}

void flush_register_forced(const struct forced_flush *source)
{
    forced = source;
}

static void flush_plain_sources(void)
{
    for (int i = 0; i < MAX_SOURCES; i++) {
        if (flushes[i])
            flushes[i]();
    }
}

void sources_flush(void)
{
    flush_plain_sources();
    if (forced)
        forced->flush();
}

void sources_force(void)
{
    if (forced)
        forced->force();
}

void sources_flush_for_good(void)
{
    sources_force();
    flush_plain_sources();
}

bool sources_may_need_this_thread(void)
{
    return forced && forced->may_need_this_thread();
}
