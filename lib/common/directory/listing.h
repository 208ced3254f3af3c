/* The profiles that a path names: those in a run's directory, or in one file. */
#ifndef COMMON_DIRECTORY_LISTING_H
#define COMMON_DIRECTORY_LISTING_H

#include "cct/base/pages.h"
#include "cct/read/mapping.h"

/* The property in which a merged file has the marks of its runs' ranks. */
#define IDLE_PROPERTY "idle_ranks"

/* A zeroed listing is empty. */
struct listing {
    struct cct_place *places;
    size_t count;
    size_t capacity;
    struct cct_arena paths;
    /* The names of the ranks' marks, each followed by a space; or NULL. */
    char *marks;
    size_t marks_length;
    /* A path was a directory or a merged file, and not just one process's profile. */
    bool has_whole_runs;
    /* If the first places are all the members of a merged file with sums: those, and how many. */
    struct cct_place sums;
    size_t summed;
    /* For the caller to set: all runs count, and the last places were not asked for by the user. */
    bool adds_runs;
    size_t fallbacks;
    /* Also for the caller: the first places may be on other nodes, which have looked at them. */
    const struct survey_entry *surveys;
    size_t surveyed;
};

/* Adds them in the order of their names. Finding none is a failure. */
bool list_profiles(struct listing *listing, const char *path, struct cct_error *error);
void listing_free(struct listing *listing);

/* Each is false when memory is short. The texts are copied, and no file is looked at. */
bool listing_add_place(struct listing *listing, struct cct_place place);
bool listing_add_marks(struct listing *listing, const char *names);

/* The two steps of list_profiles. A path that is no directory has one entry, which is itself. */
struct scan {
    const char *path;
    struct dirent **entries;
    size_t count;
    bool is_directory;
};

bool scan_open(struct scan *scan, const char *path, struct cct_error *error);
void scan_close(struct scan *scan);
bool list_scanned(struct listing *listing, const struct scan *scan, size_t first, size_t end);

#endif
