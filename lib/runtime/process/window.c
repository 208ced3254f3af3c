/*
 * Launches only read a flag. A thread moves it at the edges of --delay and --duration, but only
 * once there is a profile: until then nothing is recorded, so those edges are made up for later.
 */
#include "lib/runtime/process/window.h"

#include "cct/base/clock.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/os/own_threads.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/process_local.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/process/start_time.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#define NEVER UINT64_MAX

/* A forked child inherits all but the account of time. */
static struct {
    struct cct_lock lock;
    pid_t pid;
    /* The options' edges. With --from-profiler-start the second is not known at first. */
    uint64_t opens_ns;
    uint64_t closes_ns;
    bool awaits_profiler;
    _Atomic bool has_seen_profiler;
    bool is_paused_by_program;
    bool was_paused_by_program;
    /* The state as of `known_ns`, and whether `on_change` has last been told of a pause. */
    uint64_t known_ns;
    bool is_told_of_pause;
    void (*on_change)(bool is_paused, uint64_t now_ns);
    void (*after_pause)(void);
    bool has_ended_pause;
    struct cct_wall_time early;
    /* For window_now: how far its clock is behind, or during a pause the negative of its reading.
     */
    _Atomic int64_t clock;
    /* When that next needs a catch_up. */
    _Atomic uint64_t clock_due_ns;
} window;

struct attachment {
    struct cct_writer *writer;
    struct cct_wall_time *time;
    bool has_own_pause;
};

PROCESS_LOCAL(struct attachment, attachment)

static bool is_attached(void)
{
    return process_locals && attachment()->writer;
}

/* A program may pause from a signal handler. */
static sigset_t lock_window(void)
{
    sigset_t mask = thread_block_signals();
    gated_lock(&window.lock);
    return mask;
}

static void unlock_window(const sigset_t *mask)
{
    bool has_ended_pause = window.has_ended_pause;
    window.has_ended_pause = false;
    gated_unlock(&window.lock);
    if (has_ended_pause)
        window.after_pause();
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

static void describe_own_pause(void)
{
    const struct window_setting *setting = &settings()->window;
    bool has_window = setting->delay_ns || setting->duration_ns || setting->from_profiler_start;
    window.was_paused_by_program |= window.is_paused_by_program;
    if (has_window && window.was_paused_by_program && is_attached() && !attachment()->has_own_pause)
        attachment()->has_own_pause =
            cct_writer_property(attachment()->writer, CCT_PAUSED_BY_PROGRAM, "yes");
}

static void account(bool is_paused, uint64_t now_ns)
{
    struct cct_wall_time *time =
        is_attached() && attachment()->time ? attachment()->time : &window.early;
    uint64_t since_ns = time->paused_since_ns;
    if (is_paused && !since_ns) {
        time->paused_since_ns = now_ns;
    } else if (!is_paused) {
        if (!time->start_ns)
            time->start_ns = now_ns;
        else if (since_ns)
            time->paused_ns += now_ns - since_ns;
        time->paused_since_ns = 0;
    }
}

static struct recorded_time read_clock(int64_t clock, uint64_t now_ns)
{
    return (struct recorded_time){clock < 0 ? -clock : (int64_t)now_ns - clock, clock < 0};
}

static void set_clock(bool is_paused, uint64_t now_ns)
{
    int64_t reading = MAX(read_clock(window.clock, now_ns).ns, 1);
    window.clock = is_paused ? -reading : MAX((int64_t)now_ns - reading, 0);
}

static void update(uint64_t now_ns)
{
    const struct window_setting *setting = &settings()->window;
    bool is_held = window.is_paused_by_program || window.awaits_profiler;
    bool has_opened = now_ns >= window.opens_ns && !window.awaits_profiler;
    if (has_opened && setting->duration_ns && window.closes_ns == NEVER)
        window.closes_ns = now_ns + setting->duration_ns;
    bool is_paused = is_held || !has_opened || now_ns >= window.closes_ns;
    account(is_paused, now_ns);
    describe_own_pause();
    set_clock(is_paused, now_ns);
    if (!is_attached())
        window.clock_due_ns = 0;
    window.known_ns = now_ns;
    /* Without a profile no thread would lower the flag, and work must go on to open one. */
    recording_paused = is_attached() ? is_paused : is_held;
    if (window.on_change && window.is_told_of_pause != is_paused) {
        window.is_told_of_pause = is_paused;
        window.on_change(is_paused, now_ns);
        window.has_ended_pause = !is_paused;
    }
}

static uint64_t next_edge(void)
{
    if (window.opens_ns > window.known_ns)
        return window.opens_ns;
    return window.closes_ns > window.known_ns ? window.closes_ns : NEVER;
}

/* Passes the edges that no thread was there for, and gives the present. */
static uint64_t catch_up(void)
{
    uint64_t now_ns = cct_now_ns();
    while (!is_attached() && next_edge() <= now_ns)
        update(next_edge());
    return now_ns;
}

static void begin_process(uint64_t start_ns)
{
    window.pid = getpid();
    window.was_paused_by_program = false;
    window.early = (struct cct_wall_time){0};
    update(start_ns);
}

/* The moment at which the launch is that old, or 0 if that was before the clock began. */
static uint64_t at_launch_age(uint64_t age_ns)
{
    uint64_t launch_age_ns = start_time_launch_age();
    uint64_t ns = cct_now_ns() + age_ns;
    return ns - MIN(launch_age_ns, ns);
}

/* Another library's constructor may come here before ours. */
static void begin_once(void)
{
    if (window.pid)
        return;
    const struct window_setting *setting = &settings()->window;
    bool has_fixed_end = setting->duration_ns && !setting->from_profiler_start;
    window.opens_ns = setting->delay_ns ? at_launch_age(setting->delay_ns) : 0;
    window.closes_ns =
        has_fixed_end ? at_launch_age(setting->delay_ns + setting->duration_ns) : NEVER;
    window.awaits_profiler = setting->from_profiler_start;
    begin_process(start_time_at_load());
}

static void begin_child(void)
{
    /* The parent's profile may still be there, until a later handler has run. */
    if (process_locals)
        *attachment() = (struct attachment){0};
    window.lock = (struct cct_lock){0};
    if (window.pid)
        begin_process(catch_up());
}

IN_FORKED_CHILD(begin_child)

void window_load(void (*on_change)(bool is_paused, uint64_t now_ns), void (*after_pause)(void))
{
    sigset_t mask = lock_window();
    begin_once();
    window.on_change = on_change;
    window.after_pause = after_pause;
    update(catch_up());
    unlock_window(&mask);
}

struct recorded_time window_now(void)
{
    uint64_t now_ns = cct_now_ns();
    if (__builtin_expect(now_ns >= window.clock_due_ns, 0)) {
        KEEP_ERRNO;
        sigset_t mask = lock_window();
        begin_once();
        now_ns = catch_up();
        window.clock_due_ns = is_attached() ? NEVER : next_edge();
        unlock_window(&mask);
    }
    return read_clock(window.clock, now_ns);
}

static void *keep_time(void *unused)
{
    for (uint64_t edge_ns = 0; edge_ns != NEVER;) {
        struct timespec edge = cct_ns_timespec((int64_t)edge_ns);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &edge, NULL);
        sigset_t mask = lock_window();
        update(cct_now_ns());
        edge_ns = next_edge();
        unlock_window(&mask);
    }
    return unused;
}

static void start_timer(void)
{
    if (!thread_start_detached("gpucct-window", keep_time, NULL))
        warn_line("the recording will not begin or end on time: cannot start a thread");
}

static void describe_time(struct cct_writer *writer, const char *key, uint64_t ns)
{
    char text[sizeof "18446744073709551615"];
    snprintf(text, sizeof text, "%" PRIu64, ns);
    if (ns)
        cct_writer_property(writer, key, text);
}

void window_attach(struct cct_writer *writer)
{
    const struct window_setting *setting = &settings()->window;
    describe_time(writer, CCT_WINDOW_DELAY, setting->delay_ns);
    describe_time(writer, CCT_WINDOW_DURATION, setting->duration_ns);
    if (setting->from_profiler_start)
        cct_writer_property(writer, CCT_WINDOW_PROFILER, "yes");
    sigset_t mask = lock_window();
    begin_once();
    /* Some ways to fork run no handler. */
    if (window.pid != getpid())
        begin_process(start_time_by_kernel());
    uint64_t now_ns = catch_up();
    *attachment() = (struct attachment){
        writer, cct_writer_append(writer, CCT_WALL_TIMES, &window.early).records, false};
    update(now_ns);
    bool needs_timer = next_edge() != NEVER;
    unlock_window(&mask);
    if (needs_timer)
        start_timer();
}

static void set(bool *condition, bool value)
{
    KEEP_ERRNO;
    sigset_t mask = lock_window();
    begin_once();
    uint64_t now_ns = catch_up();
    bool had_edge = next_edge() != NEVER;
    *condition = value;
    update(now_ns);
    bool needs_timer = is_attached() && !had_edge && next_edge() != NEVER;
    unlock_window(&mask);
    if (needs_timer)
        start_timer();
}

void window_pause(void)
{
    set(&window.is_paused_by_program, true);
}

void window_resume(void)
{
    set(&window.is_paused_by_program, false);
}

void window_profiler_start(void)
{
    window.has_seen_profiler = true;
    if (settings()->window.from_profiler_start)
        set(&window.awaits_profiler, false);
}

void window_profiler_stop(void)
{
    if (settings()->window.from_profiler_start)
        set(&window.awaits_profiler, true);
}

void window_note_alive(void)
{
    if (is_attached() && attachment()->time && !attachment()->writer->store.header->finished)
        attachment()->time->alive_ns = cct_now_ns();
}

/* Of a launch's processes, only the first can tell that the delay outlasts them all. */
void window_warn_if_unopened(void)
{
    const struct settings *options = settings();
    bool is_starter =
        options->starter_pid ? getpid() == options->starter_pid : !options->run.is_inherited;
    uint64_t age_ns = start_time_launch_age();
    if (is_starter && age_ns < options->window.delay_ns)
        warn_line("nothing was recorded: the program ended after %.3g s, before the delay of %g s "
                  "was over; shorten --delay or " ENV_DELAY,
                  (double)age_ns / CCT_NS_PER_SECOND,
                  (double)options->window.delay_ns / CCT_NS_PER_SECOND);
    else if (options->window.from_profiler_start && is_attached() && !window.has_seen_profiler)
        warn_line("nothing was recorded of %s: it never called cudaProfilerStart; leave out "
                  "--from-profiler-start or " ENV_FROM_PROFILER_START,
                  program_invocation_short_name);
}
