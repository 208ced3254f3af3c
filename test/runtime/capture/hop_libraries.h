/* The hops of the libraries that a program is given. */
#ifndef UNWIND_HOP_LIBRARIES_H
#define UNWIND_HOP_LIBRARIES_H

#include "test/runtime/capture/hop.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_HOPS = 256
};

static struct hop hops[MAX_HOPS];
static uint32_t hop_count;

static inline void load_hops(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        printf("%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    for (int i = 0; hop_count < MAX_HOPS; i++, hop_count++) {
        char name[32];
        snprintf(name, sizeof name, "hop_%d", i);
        hops[hop_count].call = (__typeof__(hops->call))dlsym(library, name);
        if (!hops[hop_count].call)
            return;
    }
}

#endif
