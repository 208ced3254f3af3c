/* Fields go out one by one, since the format's packed records are no C structs. */
#include "lib/export/hpctoolkit/db_file.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAJOR_VERSION = 4,
    MINOR_VERSION = 0,
};

FILE *db_fopen(const char *directory, const char *name, const char *mode, struct cct_error *error)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, mode);
    if (!file)
        cct_fail(error, "cannot open %s: %s", path, strerror(errno));
    return file;
}

bool db_fclose(FILE *file, const char *name, struct cct_error *error)
{
    bool failed = ferror(file);
    return (fclose(file) == 0 && !failed) ||
           cct_fail(error, "cannot write the database's %s: %s; choose another place with -o", name,
                    strerror(errno));
}

static void put_bytes(struct db_file *file, const void *bytes, size_t size)
{
    fwrite_unlocked(bytes, 1, size, file->out);
    file->at += size;
}

static void put_preamble(struct db_file *file)
{
    put_bytes(file, "HPCTOOLKIT", strlen("HPCTOOLKIT"));
    put_bytes(file, file->kind->tag, strlen(file->kind->tag));
    db_put(file, MAJOR_VERSION, 1);
    db_put(file, MINOR_VERSION, 1);
    for (int i = 0; i < file->kind->sections; i++) {
        db_put(file, file->sections[i].size, 8);
        db_put(file, file->sections[i].start, 8);
    }
}

bool db_open(struct db_file *file, const struct db_kind *kind, const char *directory,
             struct cct_error *error)
{
    *file = (struct db_file){.kind = kind, .out = db_fopen(directory, kind->name, "wxe", error)};
    if (file->out)
        put_preamble(file);
    return file->out != NULL;
}

bool db_close(struct db_file *file, struct cct_error *error)
{
    put_bytes(file, file->kind->footer, strlen(file->kind->footer));
    /* Only now are the sections known. A seek that fails to flush marks the stream. */
    if (fseek(file->out, 0, SEEK_SET) == 0)
        put_preamble(file);
    return db_fclose(file->out, file->kind->name, error);
}

void db_put(struct db_file *file, uint64_t value, size_t bytes)
{
    uint64_t little = htole64(value);
    put_bytes(file, &little, bytes);
}

void db_put_double(struct db_file *file, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    db_put(file, bits, sizeof bits);
}

void db_put_text(struct db_file *file, const char *text)
{
    put_bytes(file, text, strlen(text) + 1);
}

void db_align(struct db_file *file, uint64_t alignment)
{
    db_put(file, 0, -file->at % alignment);
}

void db_begin_section(struct db_file *file, int section)
{
    db_align(file, DB_ALIGNMENT);
    file->sections[section].start = file->at;
}

void db_end_section(struct db_file *file, int section)
{
    file->sections[section].size = file->at - file->sections[section].start;
}

void db_begin_array(struct db_file *file, int section, uint32_t count, uint8_t stride)
{
    db_begin_section(file, section);
    db_put(file, file->at + DB_ARRAY_HEADER, 8);
    db_put(file, count, 4);
    db_put(file, stride, 4);
}

const char *db_ascii(struct string_pool *strings, const char *text)
{
    char *escaped = malloc(strlen(text) * strlen("\\xNN") + 1);
    if (!escaped) {
        strings->failed = true;
        return "";
    }
    char *end = escaped;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (isascii(*byte) && isprint(*byte))
            *end++ = (char)*byte;
        else
            end += sprintf(end, "\\x%02x", *byte);
    }
    *end = '\0';
    const char *ascii = pool_raw(strings, escaped);
    free(escaped);
    return ascii;
}
