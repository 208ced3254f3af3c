/* Remembers the pages that were found readable. It guards against wrong schemas, not frees. */
#include "lib/source/nvtx/readable.h"

#include "lib/runtime/os/probe.h"

#include <stdatomic.h>

enum {
    REMEMBERED_PAGES = 1024
};

size_t readable_in_page(uintptr_t address)
{
    static _Atomic uintptr_t pages[REMEMBERED_PAGES];
    uintptr_t page = address / PROBE_PAGE_SIZE;
    _Atomic uintptr_t *known = &pages[page % REMEMBERED_PAGES];
    if (page == 0 || atomic_load_explicit(known, memory_order_relaxed) != page) {
        int saved_errno = errno;
        bool readable = probe_read(&(struct probe){0}, page * PROBE_PAGE_SIZE, &(uintptr_t){0});
        errno = saved_errno;
        if (!readable)
            return 0;
        atomic_store_explicit(known, page, memory_order_relaxed);
    }
    return PROBE_PAGE_SIZE - address % PROBE_PAGE_SIZE;
}

bool is_readable(const void *start, size_t size)
{
    for (size_t checked = 0; checked < size;) {
        size_t more = readable_in_page((uintptr_t)start + checked);
        if (more == 0)
            return false;
        checked += more;
    }
    return true;
}
