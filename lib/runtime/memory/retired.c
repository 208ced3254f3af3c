/* A ring in which each release takes the next place. */
#include "lib/runtime/memory/retired.h"

#include "cct/base/clock.h"
#include "lib/runtime/process/process_local.h"

#define BEING_WRITTEN UINT64_MAX

enum {
    MAX_RETIRED = 65536
};

struct release {
    /* Counted from 1. A reader looks at it before and after the rest. */
    _Atomic uint64_t number;
    _Atomic uintptr_t base;
    _Atomic uint64_t size;
    _Atomic uint64_t ns;
    const struct row_ref *_Atomic owner;
};

struct ring {
    struct release *_Atomic at;
    _Atomic uint64_t count;
};

PROCESS_LOCAL(struct ring, ring)

static struct release *places(void)
{
    struct release *known = ring()->at;
    struct release *made = known ? NULL : cct_pages_alloc(MAX_RETIRED * sizeof *made);
    if (made && atomic_compare_exchange_strong(&ring()->at, &known, made))
        return made;
    cct_pages_free(made, MAX_RETIRED * sizeof *made);
    return known;
}

/* The clock comes after the number, so all with lower numbers were released before that time. */
void retired_add(uintptr_t base, uint64_t size, const struct row_ref *owner)
{
    struct release *all = places();
    if (!all)
        return;
    uint64_t number = ++ring()->count;
    struct release *release = &all[number % MAX_RETIRED];
    if (atomic_exchange(&release->number, BEING_WRITTEN) == BEING_WRITTEN)
        return;
    atomic_store_explicit(&release->base, base, memory_order_release);
    atomic_store_explicit(&release->size, size, memory_order_release);
    atomic_store_explicit(&release->ns, cct_now_ns(), memory_order_release);
    atomic_store_explicit(&release->owner, owner, memory_order_release);
    atomic_store_explicit(&release->number, number, memory_order_release);
}

const struct row_ref *retired_owner_then(uintptr_t address, uint64_t ns,
                                         const struct row_ref *holder)
{
    for (uint64_t number = ring()->count; number > 0; number--) {
        const struct release *release = &ring()->at[number % MAX_RETIRED];
        bool is_whole = release->number == number;
        bool has_address = address - release->base < release->size;
        bool is_earlier = release->ns < ns;
        const struct row_ref *owner = release->owner;
        if (ring()->count - number >= MAX_RETIRED)
            return NULL;
        /* One that is still being written is still live, and so is the `holder`. */
        if (!is_whole || release->number != number)
            continue;
        if (is_earlier)
            break;
        /* Without a time, only an address that one context has held can be attributed. */
        if (has_address && ns == 0 && holder && holder != owner)
            return NULL;
        holder = has_address ? owner : holder;
    }
    return holder;
}
