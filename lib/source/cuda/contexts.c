/* A short list, since a process has about one context for each device. */
#include "lib/source/cuda/contexts.h"

#include "lib/runtime/os/fork_gate.h"

#include <stddef.h>

struct known_contexts known_contexts;
static struct cct_lock lock;

void context_learn(CUcontext context, uint32_t device)
{
    if (!context || context_place(context) < MAX_CONTEXTS)
        return;
    gated_lock(&lock);
    unsigned place = context_place(NULL) < MAX_CONTEXTS ? context_place(NULL) : known_contexts.used;
    if (place < MAX_CONTEXTS && context_place(context) == MAX_CONTEXTS) {
        known_contexts.places[place].device = device;
        known_contexts.places[place].context = context;
        known_contexts.used += place == known_contexts.used;
    }
    gated_unlock(&lock);
}

void context_forget(CUcontext context)
{
    unsigned place = context_place(context);
    if (place < MAX_CONTEXTS)
        known_contexts.places[place].context = NULL;
}
