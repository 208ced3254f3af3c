/* Copies source files into the database's src/. */
#ifndef EXPORT_HPCTOOLKIT_SOURCES_H
#define EXPORT_HPCTOOLKIT_SOURCES_H

#include "cct/base/error.h"
#include "lib/analysis/run/run.h"

struct source_file {
    /* In ASCII, from the database's directory, and below src/ if there is an original. */
    const char *path;
    /* NULL for what stands for no file. */
    const char *original;
    bool copied;
};

/* Where a file that debug information names belongs. */
struct source_file source_locate(struct string_pool *strings, const char *file);

/* What cannot be read, or is no regular file, is passed over. Only a failure to write fails. */
bool source_copy(const struct run *run, struct source_file *source, const char *directory,
                 struct cct_error *error);

#endif
