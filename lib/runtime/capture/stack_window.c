/* A thread's own stack is known whole. Any other is probed, a page at a time and once. */
#include "lib/runtime/capture/stack_window.h"

#include "cct/base/keep.h"
#include "lib/runtime/os/probe.h"

enum {
    /* The window grows over a frame of so many pages. Beyond a larger one, each word is asked for.
     */
    LARGEST_GAP = 64,
    /* Their map takes 2 MB. */
    MAX_KNOWN_PAGES = 1 << 15,
};

static void end_at_page(struct stack_window *window, uintptr_t end_page)
{
    window->limit = end_page * PROBE_PAGE_SIZE - sizeof(uintptr_t) + 1;
}

static bool learn_page(struct stack_window *window, uintptr_t page)
{
    KEEP_ERRNO;
    if (!probe_read(&(struct probe){0}, page * PROBE_PAGE_SIZE, &(uintptr_t){0}))
        return false;
    if (window->pages.count == MAX_KNOWN_PAGES)
        cct_map_free(&window->pages);
    cct_map_put(&window->pages, page, window->low, (struct cct_map_value){.id = 1});
    return true;
}

void stack_window_move(struct stack_window *window, uintptr_t sp)
{
    bool is_own = thread_stack_has(&window->own, sp);
    window->low = is_own ? window->own.bottom : sp;
    end_at_page(window, is_own ? window->own.top / PROBE_PAGE_SIZE : sp / PROBE_PAGE_SIZE + 1);
    window->entries = is_own ? window->limit - window->low : 1;
}

bool stack_window_reach(struct stack_window *window, uintptr_t address)
{
    /* Only a broken stack leads on from the thread's own. */
    if (window->entries > 1)
        return address % sizeof address == 0 && stack_window_reach_afresh(window, address);
    uintptr_t page = address / PROBE_PAGE_SIZE;
    bool is_new = !cct_map_find(&window->pages, page, window->low);
    if (address % sizeof address != 0 || (is_new && !learn_page(window, page)))
        return false;
    /* The pages between are probed only once, since one of them may never be readable. */
    uintptr_t end = window->limit / PROBE_PAGE_SIZE + 1;
    while (page - end < LARGEST_GAP &&
           (cct_map_find(&window->pages, end, window->low) || (is_new && learn_page(window, end))))
        end++;
    end_at_page(window, end);
    return true;
}

bool stack_window_reach_afresh(const struct stack_window *window, uintptr_t address)
{
    KEEP_ERRNO;
    return (address >= window->own.bottom && address < window->own.top) ||
           probe_read(&(struct probe){0}, address, &(uintptr_t){0});
}

void stack_window_clear(struct stack_window *window)
{
    cct_map_free(&window->pages);
    *window = (struct stack_window){0};
}
