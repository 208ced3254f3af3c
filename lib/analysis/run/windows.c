/* A launch's processes have the same options, so each of these texts is said once. */
#include "lib/analysis/run/windows.h"

#include "lib/analysis/run/wall_time.h"
#include "lib/analysis/util/human.h"

#include <stdlib.h>

struct window {
    int64_t delay_ns;
    int64_t duration_ns;
    bool from_profiler_start;
    bool has_own_pause;
};

static int64_t time_property(const struct cct_profile *profile, const char *key)
{
    return bounded_ns(strtoll(cct_profile_property(profile, key), NULL, 10));
}

static struct short_text time_text(int64_t ns)
{
    return human_value(ns, CCT_UNIT_NANOSECONDS);
}

static const char *describe(struct string_pool *strings, const struct window *window)
{
    const char *begins = window->delay_ns ? pool_format(strings, "from %s after the start",
                                                        time_text(window->delay_ns).text)
                                          : "from the start";
    const char *lasts = window->duration_ns
                            ? pool_format(strings, ", for %s", time_text(window->duration_ns).text)
                            : "";
    if (!window->from_profiler_start)
        return pool_format(strings, "%s%s", begins, lasts);
    return pool_format(strings, "between cudaProfilerStart and cudaProfilerStop%s%s%s",
                       window->delay_ns ? ", " : "", window->delay_ns ? begins : "", lasts);
}

static const char *why_unrecorded(const struct window *window)
{
    if (window->has_own_pause)
        return "was paused or outside that window throughout";
    if (window->from_profiler_start)
        return window->delay_ns ? "did not have the profiler started once the delay was over"
                                : "did not call cudaProfilerStart";
    if (window->delay_ns && window->duration_ns)
        return "ran only before that window, or only after it";
    return window->delay_ns ? "ran only before the delay was over" : "ran only after that window";
}

void windows_merge(struct run *run, const struct cct_profile *profile)
{
    struct string_pool *strings = &run->strings;
    struct window window = {time_property(profile, CCT_WINDOW_DELAY),
                            time_property(profile, CCT_WINDOW_DURATION),
                            cct_profile_property(profile, CCT_WINDOW_PROFILER)[0] != '\0',
                            cct_profile_property(profile, CCT_PAUSED_BY_PROGRAM)[0] != '\0'};
    bool has_window = window.delay_ns || window.duration_ns || window.from_profiler_start;
    bool has_time = profile->counts[CCT_WALL_TIMES] > 1;
    bool was_paused = cct_profile_property(profile, "paused")[0] != '\0';
    run->was_paused |= was_paused;
    if (has_window)
        run_warn(run, pool_format(strings, "the recording has a window: %s",
                                  describe(strings, &window)));
    if (has_window && has_time && !profile->wall_times[1].start_ns)
        run_warn(run, pool_format(strings, "nothing was recorded of a process that %s",
                                  why_unrecorded(&window)));
    if (was_paused && (!has_window || window.has_own_pause))
        run_warn(
            run,
            pool_text(strings,
                      "the program paused the recording; what it did meanwhile is in no total"));
}
