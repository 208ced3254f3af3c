/* A program on known paths makes no system call for us, so nothing else would notice a removal. */
#include "lib/runtime/output/heartbeat.h"

#include "cct/base/clock.h"
#include "lib/common/directory/liveness.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/os/own_threads.h"
#include "lib/runtime/output/running_mark.h"
#include "lib/runtime/output/staging.h"
#include "lib/runtime/process/settings.h"

#include <sys/param.h>

#define HEARTBEAT_NS (HEARTBEAT_SECONDS * CCT_NS_PER_SECOND)

enum {
    LOOKS_PER_PERIOD = 5
};

static void *watch(void *unused)
{
    int64_t pause_ns =
        MIN(settings()->stage_period_ms * CCT_NS_PER_MS / LOOKS_PER_PERIOD, HEARTBEAT_NS);
    running_mark_beat();
    for (int64_t quiet_ns = pause_ns;; quiet_ns += pause_ns) {
        cct_sleep_ns(pause_ns);
        bool beats = quiet_ns >= HEARTBEAT_NS;
        staging_check_file(beats);
        if (beats)
            running_mark_beat();
        quiet_ns = beats ? 0 : quiet_ns;
    }
    return unused;
}

void heartbeat_start(void)
{
    if (!thread_start_detached("gpucct-watch", watch, NULL))
        warn_line("a profile that is removed may be lost: cannot start a thread");
}
