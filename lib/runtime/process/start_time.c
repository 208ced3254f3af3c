/* Works in ages, since the launch and the kernel each use a clock of their own. */
#include "lib/runtime/process/start_time.h"

#include "cct/base/clock.h"
#include "lib/runtime/process/settings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    /* The start is field 22 of /proc/self/stat, and the program's name is field 2. */
    FIELDS_AFTER_NAME = 20,
    STAT_SIZE = 512,
};

static uint64_t age(clockid_t clock, uint64_t start_ns)
{
    uint64_t now_ns = cct_clock_ns(clock);
    return now_ns - MIN(start_ns, now_ns);
}

uint64_t start_time_launch_age(void)
{
    return age(CLOCK_REALTIME, settings()->run_start_unix_ns);
}

/* 0 if it cannot be read. */
static uint64_t process_age(void)
{
    char text[STAT_SIZE] = "";
    int fd = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    const char *field = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(fd);
    for (int i = 0; field && i < FIELDS_AFTER_NAME; i++)
        field = strchr(field + 1, ' ');
    uint64_t ticks = field ? strtoull(field, NULL, 10) : 0;
    uint64_t tick_ns = (uint64_t)(CCT_NS_PER_SECOND / sysconf(_SC_CLK_TCK));
    return ticks ? age(CLOCK_BOOTTIME, ticks * tick_ns) : 0;
}

uint64_t start_time_by_kernel(void)
{
    uint64_t age_ns = process_age();
    /* The process may have been a shell for long before it became the launch. */
    if (settings()->run.is_inherited)
        age_ns = MIN(age_ns, start_time_launch_age());
    uint64_t now_ns = cct_now_ns();
    return now_ns - MIN(age_ns, now_ns - 1);
}

uint64_t start_time_at_load(void)
{
    const char *preloaded = environment_value("LD_PRELOAD");
    bool may_be_late =
        environment_is_attached() && !(preloaded && strstr(preloaded, RUNTIME_LIBRARY));
    return may_be_late ? start_time_by_kernel() : cct_now_ns();
}
