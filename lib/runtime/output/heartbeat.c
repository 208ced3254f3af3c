/* A program on known paths makes no system call for us, so nothing else would notice a removal. */
#include "lib/runtime/output/heartbeat.h"

#include "lib/common/text/warn.h"
#include "lib/runtime/output/running_mark.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/thread/thread.h"

#include <sys/param.h>

#define HEARTBEAT_NS (HEARTBEAT_SECONDS * CCT_NS_PER_SECOND)

enum {
    LOOKS_PER_PERIOD = 5
};

static void *watch(void *process)
{
    int64_t pause_ns =
        MIN(settings()->stage_period_ms * CCT_NS_PER_MS / LOOKS_PER_PERIOD, HEARTBEAT_NS);
    running_mark_beat();
    for (int64_t quiet_ns = pause_ns;; quiet_ns += pause_ns) {
        cct_sleep_ns(pause_ns);
        bool beats = quiet_ns >= HEARTBEAT_NS;
        staging_check_file(process, beats);
        if (beats)
            running_mark_beat();
        quiet_ns = beats ? 0 : quiet_ns;
    }
    return NULL;
}

void heartbeat_start(struct process *process)
{
    pthread_t thread;
    if (thread_start_own(&thread, watch, process)) {
        pthread_setname_np(thread, "gpucct-watch");
        pthread_detach(thread);
    } else {
        warn_line("a profile that is removed may be lost: cannot start a thread");
    }
}
