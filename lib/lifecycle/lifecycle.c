/* What happens when the runtime is loaded and when the process ends. Neither opens a profile. */
#include "lib/common/directory/claim.h"
#include "lib/common/job/run_variables.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/exit/exit_thread.h"
#include "lib/runtime/exit/exits.h"
#include "lib/runtime/exit/fatal_signals.h"
#include "lib/runtime/exit/pool_worker.h"
#include "lib/runtime/exit/signal_actions.h"
#include "lib/runtime/inherit/inheritance.h"
#include "lib/runtime/inherit/spawning.h"
#include "lib/runtime/interpose/redirect.h"
#include "lib/runtime/os/plugin_loader.h"
#include "lib/runtime/output/rank_mark.h"
#include "lib/runtime/output/seal.h"
#include "lib/runtime/output/unloading.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/rows/papi.h"
#include "lib/source/missed/unsupported.h"
#include "lib/source/sanitizer/subscriber.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static pid_t launched_pid;

/* A linked program does for itself and its children what `gpucct run` would have done. */
static void attach_linked_program(void)
{
    const char *library = runtime_path();
    if (!library[0] || !environment_attach(library, settings()->cuda) ||
        !run_variables_set(&settings()->run, settings()->directory))
        warn_line("GPU calls may go unrecorded: cannot set up the environment; use `gpucct run`");
}

#if HAVE_SANITIZER
static void start_sanitizer(void)
{
    sanitizer_process_starts(launched_pid == 0 || launched_pid == getpid());
}
#else
static void start_sanitizer(void)
{
    warn_line("CUDA calls will not be recorded: this gpucct was built without the Sanitizer API");
}

#define sanitizer_process_ends() false
#endif

static void prepare_for_endings(void)
{
    if (exit_thread_start())
        fatal_signals_guard();
}

static void watch_program(char *const *arguments)
{
    pool_worker_note_origin(arguments);
    inheritance_remember();
    spawning_redirect();
    exits_redirect();
    unloading_redirect();
    fatal_signals_redirect();
    redirect_imports();
    process_on_start(prepare_for_endings);
    /* Another library's constructor may have made the first call. */
    if (process_current())
        prepare_for_endings();
}

/* glibc passes a constructor the program's arguments. */
__attribute__((constructor)) static void on_load(int count, char **arguments)
{
    (void)count;
    int saved_errno = errno;
    settings();
    launched_pid = environment_pid(ENV_RUN_PID);
    /* When a driver loads us, other threads may be running, and setenv would race with them. */
    if (!environment_is_attached())
        attach_linked_program();
    watch_program(arguments);
    if (settings()->cuda == CUDA_BY_SANITIZER)
        start_sanitizer();
    papi_start(arguments, signal_actions_is_default);
    rank_mark_start();
    errno = saved_errno;
}

static void after_destructors(int status, void *unused)
{
    (void)unused;
    rank_mark_end(status);
    /* Handlers run in reverse, so this follows the last copy, which process_finish adds. */
    seal_at_exit();
    bool no_callbacks = settings()->cuda == CUDA_BY_SANITIZER && sanitizer_process_ends();
    if (process_finish() || getpid() != launched_pid || settings()->rank > 0)
        return;
    if (!has_profile(settings()->directory, &settings()->run, CCT_NO_RANK)) {
        unsupported_name_loaded();
        warn_line("no GPU activity was recorded: the program made no CUDA or OpenCL call that "
                  "gpucct saw%s; if it should have, run `gpucct doctor`",
                  no_callbacks ? " (no callbacks seen from the Sanitizer API)" : "");
    }
}

/*
 * This runs after the exit handlers, in which the sources collect their last device times. Other
 * libraries' destructors follow, and may end the process or make its first GPU call. A handler from
 * atexit would run with our own destructors, but one from on_exit runs after them all.
 */
__attribute__((destructor)) static void on_unload(void)
{
    fatal_signals_yield();
    if (process_current() && settings()->rank <= 0)
        papi_finish();
    process_finish();
    on_exit(after_destructors, NULL);
}
