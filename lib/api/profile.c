/* Opens and closes the client API's profiles, and keeps their lists in step with the file. */
#include "lib/api/profile.h"

#include "cct/write/own_profile.h"
#include "lib/api/own_metrics.h"
#include "lib/common/directory/run_members.h"
#include "lib/runtime/process/process_local.h"
#include "lib/runtime/thread/start.h"

#include <stdlib.h>
#include <string.h>

cct_handle profile_canonical(const struct gpucct_profile *profile, cct_handle handle)
{
    return cct_is_root(&profile->file, handle) ? CCT_ROOT : handle;
}

cct_handle profile_parent(const struct gpucct_profile *profile, cct_handle handle)
{
    return cct_is_root(&profile->file, handle)
               ? GPUCCT_NO_CONTEXT
               : profile_canonical(profile, profile->file.links[handle].parent);
}

bool profile_same_path(const struct gpucct_profile *profile, cct_handle a, cct_handle b)
{
    while (a != b && a && b &&
           cct_without_creator(profile->file.frames[a]) ==
               cct_without_creator(profile->file.frames[b])) {
        a = profile_parent(profile, a);
        b = profile_parent(profile, b);
    }
    return a == b;
}

cct_handle profile_next(const struct gpucct_profile *profile, cct_handle top, cct_handle at)
{
    if (profile->lists[at].first_child)
        return profile->lists[at].first_child;
    while (at != top && !profile->lists[at].next_sibling)
        at = profile_parent(profile, at);
    return at == top ? 0 : profile->lists[at].next_sibling;
}

const char *profile_text(struct gpucct_profile *profile, const char *text)
{
    uintptr_t string = (uintptr_t)text - (uintptr_t)profile->file.strings;
    const struct cct_map_value *known = cct_map_find(&profile->texts, string, 0);
    if (known)
        return known->pointer;
    size_t size = strlen(text) + 1;
    char *copy = text[0] ? cct_arena_alloc(&profile->arena, size) : NULL;
    if (!copy)
        return "";
    cct_map_put(&profile->texts, string, 0, (struct cct_map_value){.id = 1, .pointer = copy});
    return memcpy(copy, text, size);
}

static bool keep_up(void *array, size_t size, uint32_t *room, uint32_t wanted)
{
    void **pointer = array;
    void *grown =
        *room < wanted ? cct_pages_resize(*pointer, *room * size, wanted * size) : *pointer;
    if (grown) {
        *pointer = grown;
        *room = wanted;
    }
    return grown != NULL;
}

static int extend_lists(struct gpucct_profile *profile)
{
    const struct cct_profile *file = &profile->file;
    if (!keep_up(&profile->lists, sizeof *profile->lists, &profile->handle_room,
                 file->capacities[CCT_FRAMES]) ||
        !keep_up(&profile->next_rows, sizeof *profile->next_rows, &profile->row_room,
                 file->capacities[CCT_ROWS]))
        return -ENOMEM;
    for (; profile->handles < file->counts[CCT_FRAMES]; profile->handles++) {
        cct_handle parent = profile_parent(profile, profile->handles);
        if (parent) {
            profile->lists[profile->handles].next_sibling = profile->lists[parent].first_child;
            profile->lists[parent].first_child = profile->handles;
        }
        if (profile_begins_construct(profile, profile->handles)) {
            profile->lists[profile->handles].next_construct = profile->first_construct;
            profile->first_construct = profile->handles;
        }
    }
    for (profile->rows += !profile->rows; profile->rows < file->counts[CCT_ROWS]; profile->rows++) {
        const struct cct_row *row = &file->rows[profile->rows];
        struct handle_lists *lists = &profile->lists[profile_canonical(profile, row->context)];
        profile->next_rows[profile->rows] = lists->first_row;
        lists->first_row = profile->rows;
        cct_timing_add(&profile->timing, file, row);
    }
    return 0;
}

static int open_file(struct cct_place place, gpucct_profile_t **profile, struct cct_error *error)
{
    struct cct_error cause = {"out of memory"};
    *profile = calloc(1, sizeof **profile);
    if (*profile && cct_profile_open(&(*profile)->file, place, &cause))
        return 0;
    int result = *profile ? -EIO : -ENOMEM;
    cct_fail(error, "%s: %s", place.path, cause.text);
    free(*profile);
    *profile = NULL;
    return result;
}

PROCESS_LOCAL(struct gpucct_profile *_Atomic, own_profile)

static int open_own(gpucct_profile_t **profile)
{
    struct cct_writer *writer = process_start();
    struct cct_error error;
    if (!writer)
        return -EIO;
    *profile = *own_profile();
    if (*profile)
        return 0;
    own_metrics_declare();
    *profile = calloc(1, sizeof **profile);
    if (!*profile || !cct_profile_open_own(&(*profile)->file, &writer->store, &error)) {
        free(*profile);
        return -ENOMEM;
    }
    gpucct_profile_t *first = NULL;
    if (!atomic_compare_exchange_strong(own_profile(), &first, *profile)) {
        gpucct_close(*profile);
        *profile = first;
    }
    return 0;
}

int profile_enter(struct gpucct_profile **profile, gpucct_handle_t handle)
{
    struct cct_error error;
    if (!*profile)
        return -EINVAL;
    int result = *profile == GPUCCT_SELF ? open_own(profile) : 0;
    if (result != 0)
        return result;
    cct_lock(&(*profile)->lock);
    result = cct_profile_refresh(&(*profile)->file, &error) ? extend_lists(*profile) : -EIO;
    if (result == 0 && !profile_has(*profile, handle))
        result = -EINVAL;
    return result == 0 ? 0 : profile_leave(*profile, result);
}

int profile_leave(struct gpucct_profile *profile, int result)
{
    cct_unlock(&profile->lock);
    return result;
}

static int open_listed(const char *path, size_t process, gpucct_profile_t **profile,
                       struct cct_error *error)
{
    struct listing listing = {0};
    int result = list_processes(&listing, path, error) ? 0 : -ENOENT;
    if (result == 0 && process >= listing.count) {
        cct_fail(error, "%s has %zu profiles, and so no number %zu", path, listing.count, process);
        result = -ERANGE;
    }
    if (result == 0)
        result = open_file(listing.places[process], profile, error);
    listing_free(&listing);
    return result;
}

EXPORTED int gpucct_open(const char *path, const gpucct_open_options_t *options,
                         gpucct_profile_t **profile)
{
    KEEP_ERRNO;
    gpucct_open_options_t given;
    struct cct_error error = {"the path or the place for the profile is null"};
    int result =
        struct_take(&given, sizeof given, options, SIZE_THROUGH(gpucct_open_options_t, error_size));
    if (profile)
        *profile = NULL;
    if (result == 0)
        result = path && profile ? open_listed(path, given.process, profile, &error) : -EINVAL;
    if (result != 0 && given.error)
        snprintf(given.error, given.error_size, "%s", error.text);
    return result;
}

EXPORTED void gpucct_close(gpucct_profile_t *profile)
{
    KEEP_ERRNO;
    if (!profile || profile == GPUCCT_SELF)
        return;
    if (profile->namer)
        profile->close_namer(profile->namer);
    cct_profile_free(&profile->file);
    cct_pages_free(profile->lists, profile->handle_room * sizeof *profile->lists);
    cct_pages_free(profile->next_rows, profile->row_room * sizeof *profile->next_rows);
    cct_map_free(&profile->texts);
    cct_arena_free(&profile->arena);
    free(profile);
}

EXPORTED int gpucct_process(gpucct_profile_t *profile, gpucct_process_t *process)
{
    KEEP_ERRNO;
    int result = profile_enter(&profile, GPUCCT_ROOT);
    if (result != 0)
        return result;
    const struct cct_profile *file = &profile->file;
    gpucct_process_t found = {.command =
                                  profile_text(profile, cct_profile_property(file, "command")),
                              .host = profile_text(profile, cct_profile_property(file, "host")),
                              .pid = (int32_t)file->header.pid,
                              .rank = file->header.rank,
                              .finished = file->header.finished != 0,
                              .handles = profile->handles};
    return profile_leave(profile, struct_give(process, SIZE_THROUGH(gpucct_process_t, handles),
                                              &found, sizeof found));
}
