/* The output directory: which run a process belongs to, and how its file is named. */
#ifndef CCT_DIRECTORY_H
#define CCT_DIRECTORY_H

#include "cct/error.h"

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CCT_RUN_ID_SIZE = 64
};

/* The id inherited in GPUCCT_RUN_ID, else the launcher's job and step, else a new one. */
void cct_run_id(char id[CCT_RUN_ID_SIZE]);

/* This process's rank as its launcher gives it, or CCT_NO_RANK. */
int32_t cct_rank(void);

/* The absolute form of `given`, or of gpucct-PROGRAM-RUN if that is NULL. False if too long. */
bool cct_directory_path(char path[PATH_MAX], const char *given, const char *program,
                        const char *run);

/* Creates the directory and its parents, and checks that files can be made in it. */
bool cct_directory_create(const char *path, struct cct_error *error);

/* DIRECTORY/RUN.HOST.PID.SEQUENCE.gpucct for this process. False if too long. */
bool cct_file_path(char path[PATH_MAX], const char *directory, const char *run, unsigned sequence);

bool cct_is_profile_name(const char *name);

struct cct_census {
    size_t own_files;
    size_t other_files;
};

/* Counts the profiles of `run` and of other runs; with `remove_others`, those that remain. */
struct cct_census cct_directory_census(const char *path, const char *run, bool remove_others);

#endif
