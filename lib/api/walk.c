/* The client API's ways around the tree. */
#include "lib/api/profile.h"

#include <stdlib.h>

EXPORTED int gpucct_parent(gpucct_profile_t *profile, gpucct_handle_t handle,
                           gpucct_handle_t *parent)
{
    KEEP_ERRNO;
    int result = parent ? profile_enter(&profile, handle) : -EINVAL;
    if (result != 0)
        return result;
    *parent = profile_parent(profile, handle);
    return profile_leave(profile, 0);
}

EXPORTED int gpucct_children(gpucct_profile_t *profile, gpucct_handle_t handle,
                             gpucct_handle_t *children, size_t capacity)
{
    KEEP_ERRNO;
    int count = children || capacity == 0 ? profile_enter(&profile, handle) : -EINVAL;
    if (count != 0)
        return count;
    cct_handle newest = profile->lists[profile_canonical(profile, handle)].first_child;
    for (cct_handle child = newest; child; child = profile->lists[child].next_sibling)
        count++;
    size_t place = (size_t)count;
    for (cct_handle child = newest; child; child = profile->lists[child].next_sibling) {
        if (--place < capacity)
            children[place] = child;
    }
    return profile_leave(profile, count);
}

/* The visitor runs without the lock, on the handles that there were when it began. */
EXPORTED int gpucct_traverse(gpucct_profile_t *profile, gpucct_handle_t top,
                             gpucct_visitor_t *visit, void *data)
{
    KEEP_ERRNO;
    int result = visit ? profile_enter(&profile, top) : -EINVAL;
    if (result != 0)
        return result;
    top = profile_canonical(profile, top);
    size_t count = 1;
    for (cct_handle at = top; (at = profile_next(profile, top, at));)
        count++;
    cct_handle *parents_first = calloc(count, sizeof *parents_first);
    for (size_t i = 0; parents_first && i < count; i++)
        parents_first[i] = i ? profile_next(profile, top, parents_first[i - 1]) : top;
    result = profile_leave(profile, parents_first ? 0 : -ENOMEM);
    while (parents_first && result == 0 && count > 0)
        result = visit(parents_first[--count], data);
    free(parents_first);
    return result;
}

EXPORTED int gpucct_same_callers(gpucct_profile_t *profile, gpucct_handle_t a, gpucct_handle_t b)
{
    KEEP_ERRNO;
    int result = profile_enter(&profile, a);
    if (result != 0)
        return result;
    if (!profile_has(profile, b))
        return profile_leave(profile, -EINVAL);
    return profile_leave(profile, profile_same_path(profile, profile_parent(profile, a),
                                                    profile_parent(profile, b)));
}
