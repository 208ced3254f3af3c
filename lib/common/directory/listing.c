/* Reads a run's directory and any merged file's members, and explains one that holds no profile. */
#include "lib/common/directory/listing.h"

#include "cct/read/reader.h"
#include "lib/common/directory/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int is_wanted(const struct dirent *entry)
{
    return cct_is_profile_name(entry->d_name) || is_rank_mark(file_name_parse(entry->d_name).kind);
}

static bool explain_empty(const char *path, struct cct_error *error)
{
    char pattern[PATH_MAX];
    glob_t below = {0};
    snprintf(pattern, sizeof pattern, "%s/*/*" CCT_FILE_SUFFIX, path);
    if (glob(pattern, 0, NULL, &below) == 0)
        cct_fail(error, "%s holds no profile itself; give a run's own directory, such as %s", path,
                 dirname(below.gl_pathv[0]));
    else
        cct_fail(error,
                 "%s holds no profile: no GPU activity was recorded there, or none yet; if the "
                 "program uses "
                 "CUDA or OpenCL, run `gpucct doctor`",
                 path);
    globfree(&below);
    return false;
}

static bool add_place(struct listing *listing, struct cct_place place)
{
    if (listing->count == listing->capacity) {
        struct cct_place *grown =
            realloc(listing->places, (2 * listing->count + 1) * sizeof *grown);
        if (!grown)
            return false;
        listing->places = grown;
        listing->capacity = 2 * listing->count + 1;
    }
    listing->places[listing->count++] = place;
    return true;
}

bool listing_add_marks(struct listing *listing, const char *names)
{
    size_t length = listing->marks_length + strlen(names) + 1;
    char *longer = names[0] ? realloc(listing->marks, length + 1) : NULL;
    if (longer) {
        sprintf(longer + listing->marks_length, "%s ", names);
        listing->marks = longer;
        listing->marks_length = length;
    }
    return longer || !names[0];
}

static bool is_merged(struct cct_place place)
{
    struct cct_mapping mapping;
    struct cct_error error;
    bool merged =
        cct_mapping_open(&mapping, place, &error) && mapping.header->counts[CCT_MEMBERS] > 0;
    cct_mapping_close(&mapping);
    return merged;
}

/* A damaged file is listed as it is, so that whoever reads it gives the cause. */
static bool add_members(struct listing *listing, struct cct_place file)
{
    /* A shell's pattern brings a run's other files too. Names are read beside their profiles. */
    const char *slash = strrchr(file.path, '/');
    const char *name = slash ? slash + 1 : file.path;
    enum file_kind kind = file_name_parse(name).kind;
    if (is_rank_mark(kind))
        return listing_add_marks(listing, name);
    if (is_mark(kind) || fnmatch("*" CCT_NAMES_SUFFIX, file.path, 0) == 0)
        return true;
    struct cct_profile merged;
    struct cct_error error;
    if (!is_merged(file) || !cct_profile_read(&merged, file, &error))
        return add_place(listing, file);
    listing->has_whole_runs = true;
    uint64_t sums = strtoull(cct_profile_property(&merged, CCT_SUMS_PROPERTY), NULL, 10);
    if (sums && listing->count == 0) {
        listing->sums = (struct cct_place){file.path, sums};
        listing->summed = merged.counts[CCT_MEMBERS] - 1;
    }
    bool added = listing_add_marks(listing, cct_profile_property(&merged, IDLE_PROPERTY));
    for (uint32_t i = 1; added && i < merged.counts[CCT_MEMBERS]; i++)
        added = add_place(listing, (struct cct_place){file.path, merged.members[i].offset});
    cct_profile_free(&merged);
    return added;
}

static bool add_file(struct listing *listing, const char *start, const char *name)
{
    size_t size = strlen(start) + strlen(name) + sizeof "/";
    char *path = cct_arena_alloc(&listing->paths, size);
    if (!path)
        return false;
    snprintf(path, size, "%s%s%s", start, name[0] ? "/" : "", name);
    return add_members(listing, (struct cct_place){path, 0});
}

bool listing_add_place(struct listing *listing, struct cct_place place)
{
    const char *last = listing->count ? listing->places[listing->count - 1].path : "";
    if (last[0] && strcmp(last, place.path) == 0)
        return add_place(listing, (struct cct_place){last, place.offset});
    size_t size = strlen(place.path) + 1;
    char *path = cct_arena_alloc(&listing->paths, size);
    return path &&
           add_place(listing, (struct cct_place){memcpy(path, place.path, size), place.offset});
}

bool scan_open(struct scan *scan, const char *path, struct cct_error *error)
{
    *scan = (struct scan){.path = path};
    int count = scandir(path, &scan->entries, is_wanted, versionsort);
    if (count < 0 && errno != ENOTDIR)
        return cct_fail(error, "cannot read %s: %s; give the directory that `gpucct run` wrote",
                        path, strerror(errno));
    scan->is_directory = count >= 0;
    scan->count = count >= 0 ? (size_t)count : 1;
    return true;
}

void scan_close(struct scan *scan)
{
    for (size_t i = 0; scan->is_directory && i < scan->count; i++)
        free(scan->entries[i]);
    free(scan->entries);
    *scan = (struct scan){0};
}

bool list_scanned(struct listing *listing, const struct scan *scan, size_t first, size_t end)
{
    bool added = true;
    listing->has_whole_runs |= scan->is_directory;
    for (size_t i = first; added && i < end; i++)
        added = add_file(listing, scan->path, scan->is_directory ? scan->entries[i]->d_name : "");
    return added;
}

bool list_profiles(struct listing *listing, const char *path, struct cct_error *error)
{
    struct scan scan;
    if (!scan_open(&scan, path, error))
        return false;
    size_t before = listing->count;
    bool added = list_scanned(listing, &scan, 0, scan.count);
    bool is_empty = scan.is_directory && listing->count == before;
    scan_close(&scan);
    if (!added)
        return cct_fail(error, "out of memory");
    return !is_empty || explain_empty(path, error);
}

void listing_free(struct listing *listing)
{
    free(listing->places);
    free(listing->marks);
    cct_arena_free(&listing->paths);
    *listing = (struct listing){0};
}
