/* What happens when the runtime is loaded and when the process ends. Neither opens a profile. */
#include "cct/base/keep.h"
#include "lib/common/directory/claim.h"
#include "lib/common/job/run_variables.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/busy/busy.h"
#include "lib/runtime/busy/host_spans.h"
#include "lib/runtime/events/missed.h"
#include "lib/runtime/exit/exit_thread.h"
#include "lib/runtime/exit/exits.h"
#include "lib/runtime/exit/fatal_signals.h"
#include "lib/runtime/exit/pool_worker.h"
#include "lib/runtime/exit/signal_actions.h"
#include "lib/runtime/inherit/inheritance.h"
#include "lib/runtime/inherit/spawning.h"
#include "lib/runtime/interpose/redirect.h"
#include "lib/runtime/memory/allocations.h"
#include "lib/runtime/os/plugin_loader.h"
#include "lib/runtime/output/closing.h"
#include "lib/runtime/output/rank_mark.h"
#include "lib/runtime/output/unloading.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/process/window.h"
#include "lib/runtime/rows/papi.h"
#include "lib/runtime/thread/pthread_hook.h"
#include "lib/runtime/thread/start.h"
#include "lib/source/table.h"

#include <stdlib.h>
#include <unistd.h>

/* A linked program does for itself and its children what `gpucct run` would have done. */
static void attach_linked_program(void)
{
    const char *library = runtime_path();
    if (!library[0] || !environment_attach(library, settings()->cuda) ||
        !run_variables_set(&settings()->run, settings()->directory) ||
        !run_start_set(settings()->run_start_unix_ns))
        warn_line("GPU calls may go unrecorded: cannot set up the environment; use `gpucct run`");
}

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
    pthread_hook_redirect();
    exits_redirect();
    unloading_redirect();
    fatal_signals_redirect();
    redirect_imports();
    process_on_start(prepare_for_endings);
    /* Another library's constructor may have made the first call. */
    if (process_writer())
        prepare_for_endings();
}

static void tell_of_pause(bool is_paused, uint64_t now_ns)
{
    (is_paused ? host_span_begin : host_span_end)(SPAN_PAUSE, now_ns);
}

__attribute__((constructor(101))) static void install_sources(void)
{
    sources_install(source_table);
}

/* glibc passes a constructor the program's arguments. */
__attribute__((constructor)) static void on_load(int count, char **arguments)
{
    (void)count;
    KEEP_ERRNO;
    settings();
    window_load(tell_of_pause, allocation_end_pause);
    /* When a driver loads us, other threads may be running, and setenv would race with them. */
    if (!environment_is_attached())
        attach_linked_program();
    watch_program(arguments);
    CALL_SOURCES(source_table, load);
    papi_start(arguments, signal_actions_is_default);
    rank_mark_start();
}

static void warn_of_silence(void)
{
    const char *words = NULL;
    for (const struct source *const *source = source_table; *source; source++) {
        const char *own = (*source)->explain_silence ? (*source)->explain_silence() : NULL;
        words = own ? own : words;
    }
    warn_line("no GPU activity was recorded: the program made no CUDA or OpenCL call that gpucct "
              "saw%s%s%s; if it should have, run `gpucct doctor`",
              words ? " (" : "", words ? words : "", words ? ")" : "");
}

static void after_destructors(int status, void *unused)
{
    (void)unused;
    const struct settings *options = settings();
    rank_mark_end(status);
    CALL_SOURCES(source_table, end);
    busy_settle_for_good();
    closing_close();
    if (options->rank <= 0)
        window_warn_if_unopened();
    if (!process_has_tried_to_start() && getpid() == options->starter_pid && options->rank <= 0 &&
        !has_profile(options->directory, &options->run, CCT_NO_RANK))
        warn_of_silence();
}

/*
 * This runs after the exit handlers, in which the sources collect their last device times. Other
 * libraries' destructors follow, and may end the process or make its first GPU call. A handler from
 * atexit would run with our own destructors, but one from on_exit runs after them all. A staged
 * profile is copied both here and there, since a driver's destructor may crash in between.
 */
__attribute__((destructor)) static void on_unload(void)
{
    CALL_SOURCES(source_table, unload);
    busy_settle_for_good();
    missed_report_suspects();
    fatal_signals_yield();
    if (process_writer() && settings()->rank <= 0)
        papi_finish();
    closing_prepare();
    on_exit(after_destructors, NULL);
}
