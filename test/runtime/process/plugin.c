/* A plug-in whose builds differ only in one name and one frame's size, not in any address. */
#include "test/support/programs/gpu_scenario.h"

#ifndef PLUGIN_NAME
#define PLUGIN_NAME first
#define PLUGIN_FRAME 256
#endif

void plugin_entry(void);

FRAME static void PLUGIN_NAME(void)
{
    char room[PLUGIN_FRAME];
    __asm__ volatile("" : : "r"(room) : "memory");
    gpu_launch();
    KEEP_FRAME();
}

void plugin_entry(void)
{
    PLUGIN_NAME();
    KEEP_FRAME();
}

#ifdef PLUGIN_STARTS_THREAD
static void *warm_up(void *unused)
{
    gpu_launch();
    return unused;
}

/* The loader's lock is held for as long as this waits. */
__attribute__((constructor)) static void on_load(void)
{
    pthread_join(start_thread(warm_up, NULL), NULL);
}
#endif
