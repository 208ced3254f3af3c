/* Writes what the .db files share: the preamble, the table of sections, fields and the footer. */
#ifndef EXPORT_HPCTOOLKIT_DB_FILE_H
#define EXPORT_HPCTOOLKIT_DB_FILE_H

#include "cct/base/error.h"
#include "lib/analysis/util/string_pool.h"

enum {
    DB_MAX_SECTIONS = 8,
    /* Sections, and records that are not packed, start on a multiple of this. */
    DB_ALIGNMENT = 8,
    /* A section that is one array starts with this many bytes. */
    DB_ARRAY_HEADER = 16,
};

struct db_kind {
    const char *name;
    const char *tag;
    const char *footer;
    int sections;
};

struct db_file {
    const struct db_kind *kind;
    FILE *out;
    /* The offset of the next byte, which is what the format calls a pointer. */
    uint64_t at;
    struct {
        uint64_t size;
        uint64_t start;
    } sections[DB_MAX_SECTIONS];
};

/* Opens a file of the database, as fopen does. */
FILE *db_fopen(const char *directory, const char *name, const char *mode, struct cct_error *error);

/* Closes it, and fails if anything written to it was lost. */
bool db_fclose(FILE *file, const char *name, struct cct_error *error);

bool db_open(struct db_file *file, const struct db_kind *kind, const char *directory,
             struct cct_error *error);

/* Errors in writing show only here. */
bool db_close(struct db_file *file, struct cct_error *error);

/* The low `bytes` bytes of `value`, at most 8. A field that padding follows may take that in. */
void db_put(struct db_file *file, uint64_t value, size_t bytes);
void db_put_double(struct db_file *file, double value);
void db_put_text(struct db_file *file, const char *text);
void db_align(struct db_file *file, uint64_t alignment);

void db_begin_section(struct db_file *file, int section);
void db_end_section(struct db_file *file, int section);

/* Begins a section with the header of an array, whose records must follow. */
void db_begin_array(struct db_file *file, int section, uint32_t count, uint8_t stride);

/* `text` with every byte outside ASCII as \xNN, interned. Hatchet reads nothing else. */
const char *db_ascii(struct string_pool *strings, const char *text);

#endif
