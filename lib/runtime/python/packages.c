/* An installer lists its files in NAME-VERSION.dist-info/RECORD, beside the top-level packages. */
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
#define RECORD_FILE "/RECORD"

enum finding {
    WAS_ASKED,
    HAS_NO_RECORDS,
};

struct packages {
    struct cct_lock lock;
    /* By a path's hash and a finding. */
    struct cct_map known;
    char path[PATH_MAX + sizeof PACKAGE_FILE];
    alignas(struct dirent64) char entries[8192];
    char text[16384];
};

PROCESS_LOCAL(struct packages, packages)

static bool is_known(const char *path, enum finding finding)
{
    return cct_map_find(&packages()->known, cct_hash_string(0, path), finding) != NULL;
}

static void remember(const char *path, enum finding finding)
{
    cct_map_put(&packages()->known, cct_hash_string(0, path), finding,
                (struct cct_map_value){.id = 1});
}

/* A line starts with a file's path, and a comma follows. The pieces that are read overlap. */
static bool has_line_for(int fd, const char *name)
{
    char *text = packages()->text;
    size_t length = strlen(name);
    ssize_t size;
    for (off_t offset = 0; (size = pread(fd, text, sizeof packages()->text, offset)) > 0;
         offset += (off_t)(sizeof packages()->text - length - 1)) {
        const char *last = text + size - 1;
        for (const char *at = text; (at = memmem(at, (size_t)(last - at), name, length)); at++) {
            bool starts_line = at == text ? offset == 0 : at[-1] == '\n';
            if (starts_line && (at[length] == '/' || at[length] == ','))
                return true;
        }
    }
    return false;
}

static bool record_lists(int directory, const char *entry, const char *name)
{
    char record[NAME_MAX + sizeof RECORD_FILE];
    stpcpy(stpcpy(record, entry), RECORD_FILE);
    int fd = openat(directory, record, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool found = fd >= 0 && has_line_for(fd, name);
    if (fd >= 0)
        close(fd);
    return found;
}

/* Without opendir, which calls malloc. */
static bool is_installed_in(const char *directory, const char *name)
{
    char *entries = packages()->entries;
    bool has_records = false;
    bool found = false;
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (long size;
         fd >= 0 && !found &&
         (size = syscall(SYS_getdents64, fd, entries, sizeof packages()->entries)) > 0;) {
        for (long at = 0; !found && at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            const char *suffix = strrchr(entry->d_name, '.');
            bool is_record = suffix && strcmp(suffix, ".dist-info") == 0;
            has_records |= is_record;
            found = is_record && record_lists(fd, entry->d_name, name);
            at += entry->d_reclen;
        }
    }
    if (fd >= 0)
        close(fd);
    if (!has_records)
        remember(directory, HAS_NO_RECORDS);
    return found;
}

static bool is_package(char *directory)
{
    char *end = directory + strlen(directory);
    memcpy(end, PACKAGE_FILE, sizeof PACKAGE_FILE);
    bool has_file = access(directory, F_OK) == 0;
    *end = '\0';
    return has_file;
}

/* Climbs through the packages, and one directory that is none, as a namespace or NAME.libs is. */
static void note_ancestors(struct cct_writer *writer, char *path)
{
    for (int others = 0; others < 2 && strrchr(path, '/') > path && !is_known(path, WAS_ASKED);) {
        char name[NAME_MAX + 1] = "";
        char *slash = strrchr(path, '/');
        remember(path, WAS_ASKED);
        strncat(name, slash + 1, NAME_MAX);
        *slash = '\0';
        if (is_package(path))
            continue;
        others++;
        if (name[0] && !is_known(path, HAS_NO_RECORDS) && is_installed_in(path, name)) {
            stpcpy(stpcpy(slash, "/"), name);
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
    gated_lock(&packages()->lock);
    note_ancestors(writer, memcpy(packages()->path, file, length + 1));
    gated_unlock(&packages()->lock);
}
