/*
 * Stands for a program with a static Kokkos from 3.7 on, which Debian does not have. It chooses its
 * tool by the same rules, and has the functions by which gpucct knows one, unless it is stripped.
 */
#include "lib/source/kokkos/interface.h"
#include "test/support/programs/operation.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct kokkos_event_set events;

struct kokkos_event_set get_events(void) __asm__("_ZN6Kokkos5Tools12Experimental13get_callbacksEv");
void set_events(struct kokkos_event_set set) __asm__(
    "_ZN6Kokkos5Tools12Experimental13set_callbacksE25Kokkos_Profiling_EventSet");
void parse_arguments(void) __asm__("_ZN6Kokkos5Tools9parseArgsEiPPc");

struct kokkos_event_set get_events(void)
{
    return events;
}

void set_events(struct kokkos_event_set set)
{
    events = set;
}

void parse_arguments(void)
{
}

static const char *chosen_tool(const char *option)
{
    const char *old = getenv("KOKKOS_PROFILE_LIBRARY");
    const char *new = getenv("KOKKOS_TOOLS_LIBS");
    if (old)
        puts("The old variable is deprecated. Raised by Kokkos::initialize().");
    if (old && new &&strcmp(old, new) != 0)
        abort();
    if (option)
        return option;
    return new ? new : old;
}

static void load_tool(const char *path)
{
    void *tool = path && path[0] ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (!tool)
        return;
#ifdef PRINTS
    puts("KokkosP: Library Loaded");
#endif
    events.callbacks[KOKKOS_PUSH_REGION] =
        (kokkos_callback *)dlsym(tool, "kokkosp_push_profile_region");
    events.callbacks[KOKKOS_PROVIDE_ACTIONS] =
        (kokkos_callback *)dlsym(tool, "kokkosp_provide_tool_programming_interface");
}

int main(int count, char **arguments)
{
    load_tool(chosen_tool(count > 1 ? arguments[1] : NULL));
    if (events.callbacks[KOKKOS_PUSH_REGION])
        ((void (*)(const char *))events.callbacks[KOKKOS_PUSH_REGION])("region");
    operation();
    /* The program's own questions get their true answers. */
    printf("%s %d\n", getenv("KOKKOS_TOOLS_LIBS") ? "set" : "unset",
           dlsym(RTLD_NEXT, "gpucct_open") == dlsym(RTLD_DEFAULT, "gpucct_open"));
}
