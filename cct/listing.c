/* Reads a run's directory, and explains one that holds no profile. */
#include "cct/listing.h"

#include "cct/directory.h"
#include "cct/format.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int is_profile(const struct dirent *entry)
{
    return cct_is_profile_name(entry->d_name);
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
                 "%s holds no profile: no GPU activity was recorded there; if the program uses "
                 "CUDA or OpenCL, run `gpucct doctor`",
                 path);
    globfree(&below);
    return false;
}

static void add_path(struct cct_listing *listing, const char *start, const char *name)
{
    if (listing->paths &&
        asprintf(&listing->paths[listing->count], "%s%s%s", start, name[0] ? "/" : "", name) >= 0)
        listing->count++;
}

bool cct_list_profiles(struct cct_listing *listing, const char *path, struct cct_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_profile, versionsort);
    *listing = (struct cct_listing){0};
    if (count < 0 && errno != ENOTDIR)
        return cct_fail(error, "cannot read %s: %s; give the directory that `gpucct run` wrote",
                        path, strerror(errno));
    size_t wanted = count < 0 ? 1 : (size_t)count;
    listing->paths = calloc(wanted + 1, sizeof *listing->paths);
    if (count < 0)
        add_path(listing, path, "");
    for (int i = 0; i < count; i++) {
        add_path(listing, path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    if (count == 0)
        return explain_empty(path, error);
    return listing->count == wanted || cct_fail(error, "out of memory");
}

void cct_listing_free(struct cct_listing *listing)
{
    while (listing->count > 0)
        free(listing->paths[--listing->count]);
    free(listing->paths);
    listing->paths = NULL;
}
