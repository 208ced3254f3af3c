/* Goes through the table, which depends on every source, and so is handed to us. */
#include "lib/runtime/process/sources.h"

static const struct source *const no_sources[] = {NULL};
static const struct source *const *sources = no_sources;

void sources_install(const struct source *const *table)
{
    sources = table;
}

void sources_identify_devices(void)
{
    CALL_SOURCES(sources, identify_devices);
}

void sources_begin_exit(void)
{
    CALL_SOURCES(sources, begin_exit);
}

void sources_flush(void)
{
    CALL_SOURCES(sources, flush);
}

void sources_force(void)
{
    CALL_SOURCES(sources, force);
}

void sources_flush_for_good(void)
{
    sources_force();
    for (const struct source *const *source = sources; *source; source++) {
        if (!(*source)->force && (*source)->flush)
            (*source)->flush();
    }
}

bool sources_may_need_this_thread(void)
{
    for (const struct source *const *source = sources; *source; source++) {
        if ((*source)->may_need_this_thread && (*source)->may_need_this_thread())
            return true;
    }
    return false;
}
