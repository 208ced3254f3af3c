/* Each moment goes to the set that is open then, as an operation at that moment would. */
#include "lib/runtime/ranges/range_timer.h"

PROCESS_LOCAL(_Atomic uint32_t, process_number)

/* A number that none of this process's ancestors had. */
static uint32_t this_process(void)
{
    static _Atomic uint32_t last;
    if (__builtin_expect(*process_number() == 0, 0))
        atomic_compare_exchange_strong(process_number(), &(uint32_t){0}, ++last);
    return *process_number();
}

/* The ranges that a child inherits are counted and timed by its parent alone. */
__attribute__((cold)) static void forget_parent(struct range_timer *timer)
{
    for (uint32_t place = 0; place < timer->list.count; place++) {
        timer->list.ranges[place].is_tallied = true;
        timer->list.ranges[place].tally = NULL;
        timer->list.ranges[place].has_stand_in = false;
    }
    timer->early_tallies = (struct range_tallies){0};
    timer->innermost = NULL;
    timer->is_behind = false;
    timer->process = this_process();
}

/*
 * One word, so that other threads read it whole: the sum, and while a range is open, the sum less
 * the clock's reading at the opening. That is negative, since the clock began long before.
 */
int64_t range_timer_inside_ns(const struct range_timer *timer, int64_t now_ns)
{
    int64_t inside = atomic_load_explicit(&timer->inside, memory_order_relaxed);
    return inside < 0 ? inside + now_ns : inside;
}

static uint32_t set_at(struct range_list *list, const struct range_change *change, uint32_t place)
{
    return change->stands_alone ? range_list_resolve_alone(list, &change->sets, place)
                                : range_list_resolve(list, &change->sets, place + 1);
}

static struct range_tally *tally_of(struct range_timer *timer, const struct range_change *change,
                                    uint32_t set)
{
    return range_tally_of(&timer->early_tallies, change->sets.thread, set & ~STAND_IN,
                          change->sets.kind);
}

/* Brings the tallies up to the list, as of its last change. */
static void follow(struct range_timer *timer, const struct range_change *change)
{
    struct range_list *list = &timer->list;
    uint32_t place = list->count;
    while (place > 0 && !list->ranges[place - 1].is_tallied)
        place--;
    struct range_tally *innermost = NULL;
    for (; place < list->count; place++) {
        struct open_range *range = &list->ranges[place];
        uint32_t set = set_at(list, change, place);
        innermost = range->tally = tally_of(timer, change, set);
        range->is_tallied = true;
        range->has_stand_in = innermost && innermost->set != set;
        range->tallied_ns = list->changed_ns;
        range_tally_open(innermost, list->changed_ns);
    }
    if (!innermost && list->count > 0 && list->ranges[list->count - 1].is_replaced)
        innermost = list->ranges[list->count - 1].tally;
    if (!innermost && list->count > 0)
        innermost = tally_of(timer, change, set_at(list, change, list->count - 1));
    timer->innermost = innermost;
    range_tally_enter(innermost, list->changed_ns);
    atomic_store_explicit(&timer->is_behind, false, memory_order_relaxed);
}

/* As of the list's last change, so that it needs no clock. */
void range_timer_replace_stand_ins(struct range_timer *timer, const struct set_request *work)
{
    if (timer->process != this_process())
        forget_parent(timer);
    struct range_list *list = &timer->list;
    for (uint32_t count = list->count; count > 0 && list->ranges[count - 1].has_stand_in; count--) {
        struct open_range *range = &list->ranges[count - 1];
        struct range_tally *stand_in = range->tally;
        range->has_stand_in = false;
        if (!stand_in)
            continue;
        uint32_t set = range_list_resolve(list, work, count);
        range->tally =
            range_tally_replace(stand_in, work->thread, set, range->tallied_ns, list->changed_ns);
        range->is_replaced = range->tally != stand_in;
        if (range->is_replaced && count == list->count && timer->innermost) {
            range_tally_leave(timer->innermost, list->changed_ns, 0);
            timer->innermost = range->tally;
            range_tally_enter(timer->innermost, list->changed_ns);
        }
    }
}

void range_timer_stop(struct range_timer *timer, const struct range_change *change)
{
    if (timer->process != this_process())
        forget_parent(timer);
    if (timer->is_behind && change->now.ns != timer->list.changed_ns)
        follow(timer, change);
    range_tally_leave(timer->innermost, change->now.ns, change->covered_ns);
    timer->innermost = NULL;
    timer->list.changed_ns = change->now.ns;
}

void range_timer_resume(struct range_timer *timer, const struct range_change *change)
{
    int64_t inside_ns = range_timer_inside_ns(timer, change->now.ns);
    atomic_store_explicit(&timer->inside, inside_ns - (timer->list.count ? change->now.ns : 0),
                          memory_order_relaxed);
    if (change->now.is_paused)
        atomic_store_explicit(&timer->is_behind, true, memory_order_relaxed);
    else
        follow(timer, change);
}
