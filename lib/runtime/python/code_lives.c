/* Stands in front of the code type's tp_dealloc. It takes no lock, and holds in a forked child. */
#include "lib/runtime/python/code_lives.h"

#include "cct/base/map.h"
#include "lib/runtime/python/interpreter.h"

enum {
    COUNTER_BITS = 13,
    COUNTERS = 1 << COUNTER_BITS,
};

typedef void deallocator(void *object);

_Atomic uint64_t code_epoch;
/* 0 for one that is not watched. */
static _Atomic uint64_t counters[COUNTERS];
static deallocator *_Atomic original_dealloc;
static _Atomic bool is_wrapped;

static code_counter counter_of(const void *code)
{
    return (code_counter)(cct_map_hash((uintptr_t)code, 0) >> (64U - COUNTER_BITS));
}

static void count_death(code_counter counter)
{
    if (counters[counter]) {
        counters[counter]++;
        code_epoch++;
    }
}

static void dealloc_code(void *code)
{
    count_death(counter_of(code));
    original_dealloc(code);
}

/* Threads may do this at once: each has stored the original before it stores the wrapper. */
static void wrap_dealloc(python_object code)
{
    python_object type = python_pointer(code, python.layout->object.ob_type);
    deallocator *_Atomic *slot = (void *)(type + python.layout->object.tp_dealloc);
    deallocator *current = *slot;
    if (current != dealloc_code) {
        original_dealloc = current;
        *slot = dealloc_code;
    }
    is_wrapped = true;
}

code_counter code_watch(python_object code)
{
    code_counter counter = counter_of(code);
    if (!is_wrapped)
        wrap_dealloc(code);
    if (!counters[counter])
        atomic_compare_exchange_strong(&counters[counter], &(uint64_t){0}, 1);
    return counter;
}

uint64_t code_deaths(code_counter counter)
{
    return counters[counter];
}

void code_lives_end(void)
{
    for (unsigned counter = 0; counter < COUNTERS; counter++)
        count_death((code_counter)counter);
}
