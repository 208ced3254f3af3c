/* The output directory: how its files are named, and whose they are. */
#ifndef CCT_DIRECTORY_H
#define CCT_DIRECTORY_H

#include "cct/error.h"
#include "cct/launcher.h"

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

/* Dots separate the fields of a file's name, so this replaces them, and all that is unusual. */
void cct_make_field(char *text);

/* The absolute form of `given`, or of gpucct-PROGRAM-RUN if that is NULL. In a job of several
 * programs, PROGRAM is `job`. False if too long. */
bool cct_directory_path(char path[PATH_MAX], const char *given, const char *program,
                        const char *run);

/* Creates the directory and its parents, and checks that files can safely be made in it. */
bool cct_directory_create(const char *path, struct cct_error *error);

/* DIRECTORY/RUN.HOST.PID.SEQUENCE.gpucct for this process. False if too long. */
bool cct_file_path(char path[PATH_MAX], const char *directory, const char *run, unsigned sequence);

bool cct_is_profile_name(const char *name);

struct cct_census {
    size_t own_files;
    size_t other_files;
    /* The name of a merged file among the others, or "". With one there, nothing is removed. */
    char merged[NAME_MAX + 1];
};

/* Counts the profiles of `run` and of other runs; with `remove_others`, those that remain. */
struct cct_census cct_directory_census(const char *path, const char *run, bool remove_others);

/* Whether the directory has a finished profile of this run and rank. Reads each of the run's files.
 */
bool cct_directory_has_finished(const char *path, const char *run, int32_t rank);

#endif
