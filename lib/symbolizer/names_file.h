/* This symbolizer's file in the run's directory. It has the names that the others' files lack. */
#ifndef SYMBOLIZER_NAMES_FILE_H
#define SYMBOLIZER_NAMES_FILE_H

#include "lib/analysis/run/run.h"
#include "lib/common/directory/symbolizer_socket.h"

#include <limits.h>

/* Zero it, and set `run`. */
struct names_file {
    struct run *run;
    /* The descriptor keeps its number, and so its path, when the run moves to a new directory. */
    int directory;
    char directory_path[sizeof CCT_OWN_FD "-2147483648"];
    char name[NAME_MAX + 1];
    /* How many symbols and calls of its own it had when it was last written. */
    uint64_t records;
    /* A name has changed since, which does not show in that number. */
    bool is_outdated;
    /* The others' files were removed, so it has their names too. */
    bool has_all;
};

/* For a REQUEST_FOLLOW or a REQUEST_FINISH, before its profile is taken. */
void names_file_place(struct names_file *file, const struct symbolizer_message *message);

/* Writes it anew if the run knows more than it has, or if it is gone. Returns 0 or an errno. */
int names_file_update(struct names_file *file);

#endif
