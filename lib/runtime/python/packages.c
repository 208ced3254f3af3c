/* An installer leaves NAME-VERSION.dist-info beside a package. Python's import has read the same.
 */
#include "lib/runtime/python/packages.h"

#include "cct/base/hash.h"
#include "cct/format/python_files.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/process/process_local.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdalign.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PACKAGE_FILE "/__init__.py"

struct packages {
    struct cct_lock lock;
    struct cct_map seen;
    char path[PATH_MAX + sizeof PACKAGE_FILE];
    alignas(struct dirent64) char entries[8192];
};

PROCESS_LOCAL(struct packages, packages)

/* CuPy's package comes as cupy_cuda12x. */
static bool is_record_of(const char *entry, const char *package)
{
    size_t length = strlen(package);
    const char *suffix = strrchr(entry, '.');
    return strncasecmp(entry, package, length) == 0 && suffix &&
           strcmp(suffix, ".dist-info") == 0 && (entry[length] == '-' || entry[length] == '_');
}

/* Without opendir, which calls malloc. */
static bool has_record(const char *directory, const char *package)
{
    char *entries = packages()->entries;
    bool found = false;
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    for (long size;
         !found && (size = syscall(SYS_getdents64, fd, entries, sizeof packages()->entries)) > 0;) {
        for (long at = 0; !found && at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            found = is_record_of(entry->d_name, package);
            at += entry->d_reclen;
        }
    }
    close(fd);
    return found;
}

static bool is_first_visit(const char *directory)
{
    uint64_t hash = cct_hash_string(0, directory);
    return !cct_map_find(&packages()->seen, hash, 0) &&
           cct_map_put(&packages()->seen, hash, 0, (struct cct_map_value){.id = 1});
}

static bool is_package(char *directory)
{
    char *end = directory + strlen(directory);
    memcpy(end, PACKAGE_FILE, sizeof PACKAGE_FILE);
    bool has_file = access(directory, F_OK) == 0;
    *end = '\0';
    return has_file;
}

/* Climbs from the file's directory, through at most one that is no package, as a namespace is. */
static void note_ancestors(struct cct_writer *writer, char *path)
{
    *strrchr(path, '/') = '\0';
    for (int gaps = 0; path[0] && is_first_visit(path) && (is_package(path) || gaps++ == 0);) {
        char *slash = strrchr(path, '/');
        *slash = '\0';
        if (has_record(path, slash + 1)) {
            *slash = '/';
            cct_writer_property(writer, CCT_PYTHON_PACKAGE, path);
            return;
        }
    }
}

void packages_note(struct cct_writer *writer, const char *file)
{
    size_t length = strlen(file);
    if (file[0] != '/' || length >= PATH_MAX || cct_python_library_part(file))
        return;
    fork_gate_enter();
    cct_lock(&packages()->lock);
    note_ancestors(writer, memcpy(packages()->path, file, length + 1));
    cct_unlock(&packages()->lock);
    fork_gate_leave();
}
