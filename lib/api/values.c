/* The client API's reading of metrics, and the names of the PAPI events that give the same. */
#include "lib/api/profile.h"

#include "cct/read/context_hash.h"
#include "lib/api/sums.h"
#include "lib/common/plugin/event_name.h"
#include "lib/runtime/rows/papi.h"

static bool is_absent(const struct gpucct_profile *profile, uint32_t metric)
{
    for (uint32_t id = 1; id < CCT_METRIC_COUNT; id++) {
        if (profile->file.builtins[id] == metric)
            return cct_timing_lacks(profile->timing, id);
    }
    return false;
}

static int read_value(gpucct_profile_t *profile, gpucct_handle_t handle, const char *name,
                      bool with_descendants, int64_t *value)
{
    KEEP_ERRNO;
    bool is_own = profile == GPUCCT_SELF;
    int result = name && value ? profile_enter(&profile, handle) : -EINVAL;
    if (result != 0)
        return result;
    uint32_t metric = cct_profile_metric(&profile->file, name);
    if (!metric || is_absent(profile, metric))
        return profile_leave(profile, metric ? -ENODATA : -ENOENT);
    cct_handle top = profile_canonical(profile, handle);
    *value = shown_value(with_descendants ? sum_inclusive(profile, is_own, top, metric)
                                          : sum_exclusive(profile, top, metric));
    return profile_leave(profile, 0);
}

EXPORTED int gpucct_exclusive(gpucct_profile_t *profile, gpucct_handle_t handle, const char *metric,
                              int64_t *value)
{
    return read_value(profile, handle, metric, false, value);
}

EXPORTED int gpucct_inclusive(gpucct_profile_t *profile, gpucct_handle_t handle, const char *metric,
                              int64_t *value)
{
    return read_value(profile, handle, metric, true, value);
}

EXPORTED int gpucct_metric(gpucct_profile_t *profile, int index, gpucct_metric_t *metric)
{
    KEEP_ERRNO;
    int result = index >= 0 ? profile_enter(&profile, GPUCCT_ROOT) : -EINVAL;
    if (result != 0)
        return result;
    const struct cct_profile *file = &profile->file;
    if ((uint32_t)index >= file->counts[CCT_METRICS] - 1)
        return profile_leave(profile, -ERANGE);
    const struct cct_metric *stored = &file->metrics[index + 1];
    gpucct_metric_t found = {
        .name = profile_text(profile, file->strings + stored->name),
        .description = profile_text(profile, file->strings + stored->description),
        .unit = stored->unit,
        .combine = stored->combine == CCT_PEAK_SHARE ? GPUCCT_SUM : stored->combine};
    return profile_leave(
        profile, struct_give(metric, SIZE_THROUGH(gpucct_metric_t, combine), &found, sizeof found));
}

static int name_event(const struct gpucct_profile *profile, cct_handle handle, const char *metric,
                      char name[EVENT_NAME_SIZE])
{
    uint64_t hash;
    if (cct_is_root(&profile->file, handle))
        snprintf(name, EVENT_NAME_SIZE, "%s", metric);
    else if (cct_hash_context(&profile->file, handle, &hash))
        event_name_context(name, metric, hash);
    else
        return -ENOMEM;
    return 0;
}

static int give_name(const char *event, bool is_own, char *name, size_t size)
{
    if (is_own && papi_is_busy())
        return -EDEADLK;
    if (is_own)
        papi_request(event);
    return (size_t)snprintf(name, size, SDE_PREFIX "%s", event) < size ? 0 : -ERANGE;
}

EXPORTED int gpucct_event_name(gpucct_profile_t *profile, gpucct_handle_t handle,
                               const char *metric, char *name, size_t size)
{
    KEEP_ERRNO;
    bool is_own = profile == GPUCCT_SELF;
    char event[EVENT_NAME_SIZE];
    int result = metric && name ? profile_enter(&profile, handle) : -EINVAL;
    if (result != 0)
        return result;
    result = profile_leave(profile, cct_profile_metric(&profile->file, metric)
                                        ? name_event(profile, handle, metric, event)
                                        : -ENOENT);
    return result != 0 ? result : give_name(event, is_own, name, size);
}

_Static_assert((int)GPUCCT_KERNEL == (int)EVENT_KERNEL && (int)GPUCCT_RANGE == (int)EVENT_RANGE,
               "programs give scopes as events number them");

EXPORTED int gpucct_event_name_of(int scope, const char *subject, const char *metric, char *name,
                                  size_t size)
{
    KEEP_ERRNO;
    char event[EVENT_NAME_SIZE];
    gpucct_profile_t *profile = GPUCCT_SELF;
    bool valid = scope >= GPUCCT_KERNEL && scope <= GPUCCT_RANGE && subject && metric && name;
    int result = valid ? profile_enter(&profile, GPUCCT_ROOT) : -EINVAL;
    if (result == 0)
        result = profile_leave(profile, cct_profile_metric(&profile->file, metric) ? 0 : -ENOENT);
    if (result != 0)
        return result;
    event_name_scoped(event, metric, (enum event_scope)scope, subject);
    return give_name(event, true, name, size);
}
