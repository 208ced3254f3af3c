/* Takes the true readings, and measures the counter's rate between them. */
#include "lib/runtime/os/quick_clock.h"

#include "cct/base/clock.h"
#include "cct/base/keep.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/os/loader.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Two readings that are each good to LONGEST_READING_NS then give the rate to 1 in 10,000. */
    RATE_PERIOD_NS = 10000000,
    LONGEST_READING_NS = 500,
    RATE_AGREEMENT = 1000,
};

static atomic_bool has_counter;

/* A simulator or libfaketime may stand in front of the clock, and then keeps a time of its own. */
static bool is_clock_real(void)
{
    struct dl_phdr_info owner;
    return loader_find((uintptr_t)clock_gettime, &owner) && library_is_named(&owner, "libc.so");
}

void quick_clock_start(void)
{
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    char name[32] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                    O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    bool is_counter = read(file, name, sizeof name - 1) > 0 &&
                      (strcmp(name, "tsc\n") == 0 || strcmp(name, "arch_sys_counter\n") == 0);
    close(file);
    has_counter = is_counter && counter_ticks() != 0 && is_clock_real();
}

/*
 * While a machine sleeps, the counter goes on or starts again, and the clock stands still. So a
 * rate is used only if the period before has given much the same.
 */
static void measure_rate(struct quick_clock *clock, struct clock_reading now)
{
    struct clock_reading start = clock->rate_start;
    uint64_t ns = now.ns - start.ns;
    if (start.ns && ns < RATE_PERIOD_NS)
        return;
    clock->rate_start = now;
    if (!start.ns || ns > UINT64_MAX >> QUICK_CLOCK_RATE_BITS || now.ticks == start.ticks)
        return;
    uint64_t rate = (ns << QUICK_CLOCK_RATE_BITS) / (now.ticks - start.ticks);
    uint64_t change = rate > clock->last_rate ? rate - clock->last_rate : clock->last_rate - rate;
    clock->rate = change < rate / RATE_AGREEMENT ? rate : 0;
    clock->last_rate = rate;
}

uint64_t quick_clock_read_truly(struct quick_clock *clock)
{
    uint64_t before_ns = cct_now_ns();
    if (!atomic_load_explicit(&has_counter, memory_order_relaxed))
        return before_ns;
    /* The earlier time is kept, so that no call seems to begin after the work that it starts. */
    struct clock_reading now = {counter_ticks(), before_ns};
    uint64_t after_ns = cct_now_ns();
    /* A signal handler that comes in between reads truly. */
    clock->span = 0;
    if (after_ns - before_ns > LONGEST_READING_NS)
        return after_ns;
    atomic_signal_fence(memory_order_seq_cst);
    measure_rate(clock, now);
    clock->latest = now;
    atomic_signal_fence(memory_order_seq_cst);
    if (clock->rate)
        clock->span = ((uint64_t)QUICK_CLOCK_SPAN_NS << QUICK_CLOCK_RATE_BITS) / clock->rate;
    return before_ns;
}
