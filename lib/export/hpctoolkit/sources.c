/* Debug information can name anything: a pipe, a device, or a path that climbs past the root. */
#include "lib/export/hpctoolkit/sources.h"

#include "lib/export/common/open_source.h"
#include "lib/export/hpctoolkit/db_file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SOURCES "src"

/* Writes `path` as if from the root, with no ".." left. That adds at most one byte. */
static void write_plainly(char *result, const char *path)
{
    char *end = result;
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0) {
            char *slash = memrchr(result, '/', (size_t)(end - result));
            end = slash ? slash : result;
        } else if (length > 1 || path[0] != '.') {
            *end++ = '/';
            end = mempcpy(end, path, length);
        }
    }
    *end = '\0';
}

struct source_file source_locate(struct string_pool *strings, const char *file)
{
    char real[PATH_MAX];
    if (!realpath(file, real))
        snprintf(real, sizeof real, "%s", file);
    char path[sizeof SOURCES + PATH_MAX] = SOURCES;
    write_plainly(path + strlen(SOURCES), real);
    return (struct source_file){db_ascii(strings, path), file, false};
}

static FILE *create_with_parents(const char *directory, const char *name)
{
    char path[PATH_MAX];
    errno = ENAMETOOLONG;
    if (snprintf(path, sizeof path, "%s/%s", directory, name) >= (int)sizeof path)
        return NULL;
    for (char *slash = path + strlen(directory); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return NULL;
        *slash = '/';
    }
    return fopen(path, "wxe");
}

static bool copy_bytes(FILE *out, int in, off_t size)
{
    char buffer[BUFSIZ];
    ssize_t got;
    for (; size > 0 && (got = read(in, buffer, sizeof buffer)) > 0; size -= got)
        fwrite(buffer, 1, (size_t)got, out);
    return size <= 0;
}

bool source_copy(const struct run *run, struct source_file *source, const char *directory,
                 struct cct_error *error)
{
    off_t size = 0;
    int in = source->original ? open_source(run, source->original, &size) : -1;
    if (in < 0)
        return true;
    FILE *out = create_with_parents(directory, source->path);
    /* Escapes can make a name too long. */
    bool written =
        out || errno == ENAMETOOLONG ||
        cct_fail(error, "cannot write the database's %s: %s", source->path, strerror(errno));
    if (out) {
        source->copied = copy_bytes(out, in, size);
        written = db_fclose(out, source->path, error);
    }
    close(in);
    return written;
}
