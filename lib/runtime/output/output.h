/* Chooses where this process's profile goes, creates it and describes the process in it. */
#ifndef RUNTIME_OUTPUT_OUTPUT_H
#define RUNTIME_OUTPUT_OUTPUT_H

#include "cct/base/error.h"
#include "lib/runtime/process/process.h"

/* Warns and returns false on failure. */
bool output_open(struct process *process);

/* Creates the run's directory, or one beside it if another run is there. */
bool output_choose_directory(char directory[PATH_MAX], bool force, struct cct_error *error);

/* The same without a warning, for a process that may never record. */
bool output_find_directory(char directory[PATH_MAX], struct cct_error *error);

/* Calls `create` with this process's names in turn in `path`, while it gives EEXIST. */
int output_take_name(char path[PATH_MAX], const char *directory, int (*create)(void *data),
                     void *data);

#endif
