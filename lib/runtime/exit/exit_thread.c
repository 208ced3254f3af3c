/* Requests are numbered, and one round of work answers all that had come before it. */
#include "lib/runtime/exit/exit_thread.h"

#include "lib/common/text/warn.h"
#include "lib/runtime/busy/busy.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/os/own_threads.h"
#include "lib/runtime/output/closing.h"
#include "lib/runtime/output/staging.h"
#include "lib/runtime/output/symbolizer.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/sources.h"
#include "lib/runtime/process/window.h"

#include <unistd.h>

#define WATCH_PERIOD_NS (250 * CCT_NS_PER_MS)

static _Atomic pid_t owner;
static sem_t wake;
static _Atomic unsigned due_tasks;
static _Atomic uint64_t asked;
static _Atomic uint64_t served;

static void serve(void)
{
    uint64_t request = asked;
    unsigned tasks = atomic_exchange(&due_tasks, 0);
    if (tasks & TASK_FLUSH)
        sources_flush_for_good();
    else if (tasks & TASK_FORCE)
        sources_force();
    if (tasks & (TASK_FLUSH | TASK_CLOSE))
        busy_settle_for_good();
    if (tasks & TASK_COPY) {
        staging_copy_now();
        symbolizer_finish();
    }
    if (tasks & TASK_CLOSE)
        closing_close();
    if (tasks & TASK_REOPEN)
        closing_reopen();
    served = request;
}

/* As the C library would have on the last thread. No signal that was pending would have come. */
static void *exit_for_program(void *unused)
{
    (void)unused;
    sigset_t pending;
    sigpending(&pending);
    pthread_sigmask(SIG_SETMASK, &pending, NULL);
    exit(EXIT_SUCCESS);
}

/* The exit gets a thread of its own, since its handlers may need this one. */
static void *run(void *unused)
{
    pthread_t last;
    for (bool is_exiting = false;;) {
        window_note_alive();
        if (await_post(&wake, WATCH_PERIOD_NS))
            serve();
        else if (!is_exiting && own_threads_are_alone())
            is_exiting = thread_start_own(&last, exit_for_program, NULL);
    }
    return unused;
}

bool exit_thread_start(void)
{
    sem_init(&wake, 0, 0);
    due_tasks = 0;
    if (!thread_start_detached("gpucct-finish", run, NULL)) {
        warn_line("a signal, _exit or exec will lose the last device times: cannot start a thread");
        return false;
    }
    owner = getpid();
    return true;
}

/* Both tests are needed: a vfork child shares our memory, and a forked one may get our pid. */
bool exit_thread_is_here(void)
{
    return process_writer() && owner == getpid();
}

bool exit_thread_run(unsigned tasks, uint64_t deadline_ns)
{
    due_tasks |= tasks;
    uint64_t request = ++asked;
    sem_post(&wake);
    while (served < request && nap_before(deadline_ns))
        continue;
    return served >= request;
}
