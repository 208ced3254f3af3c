/* Keeps each file open and merged, and looks for new files and new rows. */
#include "lib/analysis/live_run.h"

#include "cct/listing.h"
#include "lib/analysis/merge.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    /* A directory's time is coarse, so a change this soon after the last one may not show. */
    CLOCK_GRAIN_SECONDS = 2
};

struct live_file {
    struct live_file *next;
    struct cct_profile profile;
    struct merge merge;
    /* By layout and traits. */
    struct cct_map terms;
    uint32_t visited_rows;
    bool followed;
};

/* Only the mapping stays, which the rows point into. */
static void stop_following(struct live_file *file)
{
    struct cct_mapping mapping = file->profile.mapping;
    file->profile.mapping = (struct cct_mapping){0};
    merge_end(&file->merge);
    cct_map_free(&file->terms);
    cct_profile_free(&file->profile);
    file->profile.mapping = mapping;
    file->followed = false;
}

static void close_file(struct live_file *file)
{
    stop_following(file);
    cct_profile_free(&file->profile);
    free(file);
}

/* True the first time. */
static bool note_name(struct live_run *live, const char *path)
{
    uint32_t known = live->file_names.count;
    table_add(&live->file_names.table,
              &(struct run_text){names_raw(&live->run.names, basename(path))});
    return live->file_names.count > known;
}

bool live_run_add(struct live_run *live, const char *path, struct cct_error *error)
{
    note_name(live, path);
    struct live_file *file = calloc(1, sizeof *file);
    if (!file)
        return cct_fail(error, "out of memory");
    merge_begin(&file->merge, &live->run, &file->profile);
    if (!cct_profile_open(&file->profile, path, error) || !merge_catch_up(&file->merge, error)) {
        close_file(file);
        return false;
    }
    merge_values(&file->merge, false);
    file->visited_rows = 1;
    file->followed = true;
    *live->last_file = file;
    live->last_file = &file->next;
    return true;
}

static bool add_listed(void *live, const char *path, struct cct_error *error)
{
    return live_run_add(live, path, error);
}

static bool init(struct live_run *live)
{
    *live = (struct live_run){.last_file = &live->files};
    return TABLE_INIT(live->file_names, text);
}

bool live_run_open(struct live_run *live, const char *path, struct cct_error *error)
{
    if (!init(live))
        return cct_fail(error, "out of memory");
    if (!run_load_with(&live->run, path, add_listed, live, error))
        return false;
    live->directory = realpath(path, NULL);
    live->builder = path_builder_open(&live->paths, &live->run);
    return live->builder || cct_fail(error, "out of memory");
}

bool live_run_begin(struct live_run *live)
{
    if (init(live) && run_init(&live->run))
        live->builder = path_builder_open(&live->paths, &live->run);
    live->run.is_own = true;
    return live->builder != NULL;
}

void live_run_close(struct live_run *live)
{
    for (struct live_file *file; (file = live->files);) {
        live->files = file->next;
        close_file(file);
    }
    path_builder_close(live->builder);
    call_paths_free(&live->paths);
    run_free(&live->run);
    table_free(&live->file_names.table);
    cct_arena_free(&live->arena);
    free(live->directory);
}

static bool may_have_new_files(struct live_run *live)
{
    struct stat status;
    if (!live->directory || stat(live->directory, &status) != 0 || !S_ISDIR(status.st_mode) ||
        (status.st_mtim.tv_sec == live->changed.tv_sec &&
         status.st_mtim.tv_nsec == live->changed.tv_nsec))
        return false;
    if (time(NULL) - status.st_mtim.tv_sec > CLOCK_GRAIN_SECONDS)
        live->changed = status.st_mtim;
    return true;
}

static bool add_new_files(struct live_run *live, struct cct_error *error)
{
    struct cct_listing listing;
    struct cct_error cause;
    bool listed = cct_list_profiles(&listing, live->directory, &cause);
    bool added = true;
    for (size_t i = 0; listed && i < listing.count; i++) {
        if (note_name(live, listing.paths[i]) && !live_run_add(live, listing.paths[i], &cause))
            added = cct_fail(error, "%s: %s", listing.paths[i], cause.text);
    }
    cct_listing_free(&listing);
    return added;
}

static const struct live_terms *terms_of(struct live_run *live, struct live_file *file,
                                         const struct cct_row *row)
{
    const struct cct_profile *profile = &file->profile;
    uint32_t traits = profile->traits[row->attributes];
    const struct cct_map_value *known = cct_map_find(&file->terms, row->layout, traits);
    if (known)
        return known->pointer;
    struct cct_term all[CCT_MAX_TERMS];
    int count = cct_terms_of(profile, row, cct_live_gauge(profile, row), all);
    struct live_terms *terms =
        cct_arena_alloc(&live->arena, sizeof *terms + (size_t)count * sizeof *all);
    for (int i = 0; terms && i < count; i++) {
        all[i].metric = file->merge.metrics.at[all[i].metric];
        if (!(traits & CCT_TIMELESS) || !cct_metric_needs_device_times(all[i].metric))
            terms->at[terms->count++] = all[i];
    }
    if (terms)
        cct_map_put(&file->terms, row->layout, traits,
                    (struct cct_map_value){.id = 1, .pointer = terms});
    return terms;
}

static bool visit_new_rows(struct live_run *live, struct live_file *file, live_row_visitor *visit,
                           void *data, struct cct_error *error)
{
    struct cct_profile *profile = &file->profile;
    if (!cct_profile_refresh(profile, error) || !merge_catch_up(&file->merge, error))
        return false;
    for (; file->visited_rows < profile->counts[CCT_ROWS]; file->visited_rows++) {
        const struct cct_row *copy = &profile->rows[file->visited_rows];
        struct live_row row = {cct_mapping_record(&profile->mapping, CCT_ROWS, file->visited_rows),
                               terms_of(live, file, copy), merge_leaf(&file->merge, copy)};
        if (!row.terms || !path_builder_catch_up(live->builder))
            return cct_fail(error, "out of memory");
        visit(&row, data);
    }
    return true;
}

bool live_run_catch_up(struct live_run *live, live_row_visitor *visit, void *data,
                       struct cct_error *error)
{
    bool whole = !may_have_new_files(live) || add_new_files(live, error);
    for (struct live_file *file = live->files; file; file = file->next) {
        struct cct_error cause;
        if (!file->followed)
            continue;
        bool visited = visit_new_rows(live, file, visit, data, &cause);
        if (!visited)
            whole = cct_fail(error, "%s: %s", file->profile.mapping.path, cause.text);
        /* The process's own exit handlers may still record. */
        if (!visited || (file->profile.header.finished && !live->run.is_own))
            stop_following(file);
    }
    return whole;
}
