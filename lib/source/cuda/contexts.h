/* Which device each CUDA context is on. Devices are numbered as in struct row_attributes. */
#ifndef SOURCE_CUDA_CONTEXTS_H
#define SOURCE_CUDA_CONTEXTS_H

#include "cct/base/hot.h"

#include <cuda.h>
#include <stdint.h>

enum {
    MAX_CONTEXTS = 1024
};

extern struct known_contexts {
    _Atomic unsigned used;
    struct {
        _Atomic(CUcontext) context;
        _Atomic uint32_t device;
    } places[MAX_CONTEXTS];
} known_contexts;

/* MAX_CONTEXTS if it has none. */
HOT unsigned context_place(CUcontext context)
{
    for (unsigned place = 0; place < known_contexts.used; place++) {
        if (likely(known_contexts.places[place].context == context))
            return place;
    }
    return MAX_CONTEXTS;
}

/* 0 if it is not known. Takes no lock. */
HOT uint32_t context_device(CUcontext context)
{
    unsigned place = context ? context_place(context) : MAX_CONTEXTS;
    return place < MAX_CONTEXTS ? known_contexts.places[place].device : 0;
}

void context_learn(CUcontext context, uint32_t device);
void context_forget(CUcontext context);

#endif
