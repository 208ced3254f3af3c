/* A profile as the client API asks about it: the file followed, with lists of children and rows. */
#ifndef API_PROFILE_H
#define API_PROFILE_H

#include <gpucct/gpucct.h>

#include "cct/base/lock.h"
#include "cct/base/map.h"
#include "cct/base/pages.h"
#include "cct/read/reader.h"
#include "cct/read/row_metrics.h"
#include "lib/api/arguments.h"
#include "lib/common/elf/export.h"

/* Lists run from the newest to the oldest. */
struct handle_lists {
    cct_handle first_child;
    cct_handle next_sibling;
    uint32_t first_row;
    /* For a handover that begins a region or a task. */
    cct_handle next_construct;
};

struct gpucct_profile {
    struct cct_lock lock;
    struct cct_profile file;
    struct handle_lists *lists;
    uint32_t *next_rows;
    cct_handle first_construct;
    /* How many handles and rows are in the lists, and how many these have room for. */
    uint32_t handles;
    uint32_t rows;
    uint32_t handle_room;
    uint32_t row_room;
    struct cct_timing timing;
    /* By handle and metric, the inclusive values that were slow, and any running value of each. */
    struct cct_map large_sums;
    uint32_t watched_contexts;
    /* Copies of the strings that callers have been given, since the file's table may move. */
    struct cct_map texts;
    struct cct_arena arena;
    /* Made when a name is first asked for. */
    struct namer *namer;
    void (*close_namer)(struct namer *namer);
};

/*
 * Locks a profile, or for GPUCCT_SELF the process's own, brings it up to date, and checks a handle.
 * Unless that fails, with a negative errno, leave it with the function's result.
 */
int profile_enter(struct gpucct_profile **profile, gpucct_handle_t handle);
int profile_leave(struct gpucct_profile *profile, int result);

static inline bool profile_has(const struct gpucct_profile *profile, gpucct_handle_t handle)
{
    return handle != GPUCCT_NO_CONTEXT && handle < profile->handles;
}

static inline bool profile_begins_construct(const struct gpucct_profile *profile, cct_handle handle)
{
    cct_frame frame = profile->file.frames[handle];
    return cct_frame_kind(frame) == CCT_FRAME_HANDOVER && cct_handover_kind(frame) != CCT_BACKWARD;
}

/* Whether the two have the same frames, on whatever threads. */
bool profile_same_path(const struct gpucct_profile *profile, cct_handle a, cct_handle b);

/* The root of every thread slot is GPUCCT_ROOT. */
cct_handle profile_canonical(const struct gpucct_profile *profile, cct_handle handle);
cct_handle profile_parent(const struct gpucct_profile *profile, cct_handle handle);

/* The handle after `at` among those below `top`, parents first; or 0. */
cct_handle profile_next(const struct gpucct_profile *profile, cct_handle top, cct_handle at);

/* A copy of one of the file's strings that never moves, or "" when memory is short. */
const char *profile_text(struct gpucct_profile *profile, const char *text);

#endif
