/* A short list, since a process has about one context for each device. */
#include "lib/source/cuda/contexts.h"

#include "lib/runtime/os/fork_gate.h"

#include <stddef.h>

enum {
    MAX_CONTEXTS = 1024
};

static struct {
    _Atomic(CUcontext) context;
    _Atomic uint32_t device;
} known[MAX_CONTEXTS];
static _Atomic unsigned used;
static struct cct_lock lock;

/* MAX_CONTEXTS if it has none. */
static unsigned place_of(CUcontext context)
{
    for (unsigned place = 0; place < used; place++) {
        if (known[place].context == context)
            return place;
    }
    return MAX_CONTEXTS;
}

uint32_t context_device(CUcontext context)
{
    unsigned place = context ? place_of(context) : MAX_CONTEXTS;
    return place < MAX_CONTEXTS ? known[place].device : 0;
}

void context_learn(CUcontext context, uint32_t device)
{
    if (!context || place_of(context) < MAX_CONTEXTS)
        return;
    gated_lock(&lock);
    unsigned place = place_of(NULL) < MAX_CONTEXTS ? place_of(NULL) : used;
    if (place < MAX_CONTEXTS && place_of(context) == MAX_CONTEXTS) {
        known[place].device = device;
        known[place].context = context;
        used += place == used;
    }
    gated_unlock(&lock);
}

void context_forget(CUcontext context)
{
    unsigned place = place_of(context);
    if (place < MAX_CONTEXTS)
        known[place].context = NULL;
}
