/* A plug-in whose builds differ only in one name and one frame's size, not in any address. */
#include "operation.h"

#ifndef PLUGIN_NAME
#define PLUGIN_NAME first
#define PLUGIN_FRAME 256
#endif

void plugin_entry(void);

FRAME static void PLUGIN_NAME(void)
{
    char room[PLUGIN_FRAME];
    __asm__ volatile("" : : "r"(room) : "memory");
    operation();
    KEEP_FRAME();
}

void plugin_entry(void)
{
    PLUGIN_NAME();
    KEEP_FRAME();
}
