/* Runs the remembered steps against the stack. This is the hot path of every operation. */
#include "lib/runtime/capture/path_cache.h"
#include "lib/runtime/os/probe.h"

enum {
    UNROLLED = 8,
    /* A shorter step reaches another stack only if that is next door and all but full. */
    NEAR_BYTES = 8192,
};

/*
 * The cursor is kept as a negative distance from the window's end. The addition that moves it then
 * also tells whether it has left the window.
 */
struct cursor {
    intptr_t index;
    uintptr_t end;
    intptr_t lowest;
};

static inline struct cursor cursor_in(struct stack_window window, uintptr_t address)
{
    uintptr_t end = window.low + window.size;
    return (struct cursor){(intptr_t)(address - end), end, -(intptr_t)window.size};
}

static inline uintptr_t cursor_address(struct cursor cursor)
{
    return cursor.end + (uintptr_t)cursor.index;
}

static inline struct stack_window cursor_window(struct cursor cursor)
{
    return (struct stack_window){cursor.end + (uintptr_t)cursor.lowest, (uintptr_t)-cursor.lowest};
}

/* Stops at an order, at a step that differs, or once the cursor has left the window. */
static inline const path_step *match_addresses(const path_step *step, struct cursor *cursor)
{
    for (;; step += UNROLLED) {
#pragma GCC unroll 8
        for (int i = 0; i < UNROLLED; i++) {
            uintptr_t word = strip_signature(stack_word(cursor_address(*cursor)));
            if (__builtin_expect(step_address(step[i]) != word, 0))
                return step + i;
            cursor->index += (intptr_t)step_distance(step[i]);
            if (__builtin_expect(cursor->index >= 0, 0))
                return step + i + 1;
        }
    }
}

/* ORDER_FOLLOW's first try, or ORDER_FROM_FP's. False if the frame is large or leaves the window.
 */
static inline bool move_nearby(struct cursor *cursor, uintptr_t address)
{
    intptr_t index = (intptr_t)(address - cursor->end);
    bool is_near = (uintptr_t)index - (uintptr_t)cursor->index - 1 < NEAR_BYTES && index < 0;
    if (__builtin_expect(is_near, 1))
        cursor->index = index;
    return is_near;
}

/* All that the rare cases need. */
struct position {
    struct known_stacks *stacks;
    const struct origin *origin;
    struct stack_window window;
    uintptr_t address;
    uintptr_t fp;
};

static bool reach(struct position *at, uintptr_t address)
{
    if (!window_has(at->window, address))
        at->window = known_stacks_reach(at->stacks, at->window, address);
    at->address = address;
    return window_has(at->window, address);
}

static bool read_at(struct position at, uintptr_t address, uintptr_t *word)
{
    if (!reach(&at, address))
        return false;
    *word = stack_word(address);
    return true;
}

/* For an address that was read from the stack. */
static bool leap(struct position *at, uintptr_t address)
{
    if (address <= at->address)
        return false;
    if (address - at->address >= NEAR_BYTES)
        at->window = stack_window_at(at->origin->sp, address);
    return at->window.size && reach(at, address);
}

static bool realign(struct position *at, path_step step)
{
    uintptr_t fp = at->fp;
    uintptr_t cfa;
    return leap(at, fp) && read_at(*at, fp + step_operand(step), &cfa) &&
           read_at(*at, fp + step_slot(step), &at->fp) && leap(at, cfa - sizeof cfa);
}

/* False if the order leads off the stack. */
__attribute__((noinline, cold)) static bool obey(struct position *at, path_step step)
{
    if (step_orders(step, ORDER_MOVE))
        return reach(at, at->address + step_operand(step));
    if (step_orders(step, ORDER_LOAD))
        return read_at(*at, at->address + step_operand(step), &at->fp);
    if (step_orders(step, ORDER_REALIGN))
        return realign(at, step);
    if (step_orders(step, ORDER_FOLLOW) && !read_at(*at, at->address + step_slot(step), &at->fp))
        return false;
    return leap(at, at->fp + step_operand(step));
}

/* Takes the step that expects `pc`, of the candidate or of a path that branches off there. */
static inline bool take_address(const struct path_cache *cache, struct path_candidate *candidate,
                                uintptr_t pc, struct cursor *cursor)
{
    if (step_address(*candidate->step) != pc) {
        uint32_t path = path_branch_at(cache, path_fork(cache, *candidate), pc)->path;
        if (!path)
            return false;
        *candidate = path_start(cache, path);
    }
    cursor->index += (intptr_t)step_distance(*candidate->step++);
    return true;
}

cct_handle path_cache_find(struct path_cache *cache, const struct origin *origin)
{
    if (cache->step_count == 0)
        return 0;
    struct stack_window window = cache->stacks.latest;
    if (__builtin_expect(!window_has(window, origin->sp), 0))
        window = known_stacks_enter(&cache->stacks, origin->sp);
    struct cursor cursor = cursor_in(window, origin->sp);
    struct path_candidate candidate = path_start(cache, PATH_ROOT);
    uintptr_t fp = origin->fp;
    if (!take_address(cache, &candidate, step_address_for(origin->pc), &cursor))
        return 0;
    for (;;) {
        if (__builtin_expect(cursor.index >= 0, 0)) {
            uintptr_t address = cursor_address(cursor);
            window = known_stacks_reach(&cache->stacks, cursor_window(cursor), address);
            if (!window_has(window, address))
                return 0;
            cursor = cursor_in(window, address);
        }
        candidate.step = match_addresses(candidate.step, &cursor);
        if (__builtin_expect(cursor.index >= 0, 0))
            continue;
        path_step step = *candidate.step;
        uintptr_t slot = cursor_address(cursor) + step_slot(step);
        if (__builtin_expect(step_orders(step, ORDER_FOLLOW), 1) &&
            window_has(cursor_window(cursor), slot) &&
            move_nearby(&cursor, stack_word(slot) + step_operand(step))) {
            candidate.step++;
        } else if (!step_is_order(step)) {
            uintptr_t pc = return_address_in(stack_word(cursor_address(cursor)));
            if (!take_address(cache, &candidate, step_address_for(pc), &cursor))
                return 0;
        } else if (step_orders(step, ORDER_JUMP)) {
            candidate.step = cache->steps + step_operand(step);
        } else if (step_orders(step, ORDER_END)) {
            return (cct_handle)step_operand(cache->steps[candidate.path + PATH_CONTEXT]);
        } else if (step_orders(step, ORDER_FROM_FP) &&
                   move_nearby(&cursor, fp + step_operand(step))) {
            candidate.step++;
        } else {
            struct position at = {&cache->stacks, origin, cursor_window(cursor),
                                  cursor_address(cursor), fp};
            if (!obey(&at, *candidate.step++))
                return 0;
            cursor = cursor_in(at.window, at.address);
            fp = at.fp;
        }
    }
}
