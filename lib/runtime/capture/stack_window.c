/* The first thread's stack is known whole. Any other is probed, a page at a time and once. */
#include "lib/runtime/capture/stack_window.h"

#include "cct/base/keep.h"
#include "lib/runtime/os/probe.h"

enum {
    /* A window grows over a frame of so many pages. Beyond a larger one, another begins. */
    LARGEST_GAP = 256,
    /* Their map takes 2 MB. */
    MAX_KNOWN_PAGES = 1 << 15,
};

static struct stack_window window_of(uintptr_t first_page, uintptr_t end_page)
{
    return (struct stack_window){first_page * PROBE_PAGE_SIZE,
                                 (end_page - first_page) * PROBE_PAGE_SIZE - sizeof(uintptr_t) + 1};
}

static bool is_readable(uintptr_t page)
{
    KEEP_ERRNO;
    return probe_read(&(struct probe){0}, page * PROBE_PAGE_SIZE, &(uintptr_t){0});
}

static bool knows_page(struct known_stacks *known, uintptr_t page)
{
    if (cct_map_find(&known->pages, page, 0))
        return true;
    if (!is_readable(page))
        return false;
    if (known->pages.count == MAX_KNOWN_PAGES)
        cct_map_free(&known->pages);
    cct_map_put(&known->pages, page, 0, (struct cct_map_value){.id = 1});
    return true;
}

struct stack_window known_stacks_enter(struct known_stacks *known, uintptr_t sp)
{
    struct probe live = probe_from(sp);
    return known->latest =
               window_of(live.first_page, live.end_page ? live.end_page : live.first_page + 1);
}

struct stack_window known_stacks_reach(struct known_stacks *known, struct stack_window window,
                                       uintptr_t address)
{
    uintptr_t page = address / PROBE_PAGE_SIZE;
    if (address % sizeof address != 0 || !knows_page(known, page))
        return (struct stack_window){0};
    uintptr_t end = (window.low + window.size) / PROBE_PAGE_SIZE + 1;
    while (page - end - 1 < LARGEST_GAP && knows_page(known, end))
        end++;
    if (end != page)
        return window_of(page, page + 1);
    struct stack_window wider = window_of(window.low / PROBE_PAGE_SIZE, page + 1);
    if (window.low == known->latest.low)
        known->latest = wider;
    return wider;
}

struct stack_window stack_window_at(uintptr_t live, uintptr_t address)
{
    struct probe first_thread = probe_from(live);
    uintptr_t page = address / PROBE_PAGE_SIZE;
    if (page >= first_thread.first_page && page < first_thread.end_page)
        return window_of(first_thread.first_page, first_thread.end_page);
    return is_readable(page) ? window_of(page, page + 1) : (struct stack_window){0};
}

void known_stacks_clear(struct known_stacks *known)
{
    cct_map_free(&known->pages);
    known->latest = (struct stack_window){0};
}
