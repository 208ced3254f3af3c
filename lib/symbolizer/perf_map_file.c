/* Anyone can make a file of that name in /tmp, and maps outlive the processes that wrote them. */
#include "lib/symbolizer/perf_map_file.h"

#include "cct/base/clock.h"
#include "lib/common/elf/perf_map.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

/* A second link may be another user's doing. */
static bool is_own_file(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == geteuid() && status->st_nlink <= 1;
}

void perf_map_file_hold(struct perf_map_file *file, int fd)
{
    struct stat status;
    int dropped = fd;
    if (fstat(fd, &status) == 0 && (S_ISDIR(status.st_mode) || is_own_file(&status))) {
        int *held = S_ISDIR(status.st_mode) ? &file->directory : &file->fd;
        dropped = *held;
        *held = fd;
    }
    if (dropped >= 0)
        close(dropped);
}

void perf_map_file_close(struct perf_map_file *file)
{
    if (file->directory >= 0)
        close(file->directory);
    if (file->fd >= 0)
        close(file->fd);
    file->directory = file->fd = -1;
}

bool perf_map_file_has_changed(struct perf_map_file *file)
{
    char name[PERF_MAP_PATH_SIZE];
    snprintf(name, sizeof name, PERF_MAP_NAME, file->pid);
    struct stat now;
    if (fstatat(file->directory, name, &now, AT_SYMLINK_NOFOLLOW) == 0 && is_own_file(&now))
        perf_map_file_hold(
            file, openat(file->directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    return fstat(file->fd, &now) == 0 &&
           (now.st_ino != file->status.st_ino || now.st_size != file->status.st_size ||
            cct_timespec_ns(now.st_mtim) != cct_timespec_ns(file->status.st_mtim));
}

/* Also skips the blanks that must follow. */
static bool take_hex(char **text, uint64_t *value)
{
    if (!isxdigit((unsigned char)**text))
        return false;
    *value = strtoull(*text, text, 16);
    size_t blanks = strspn(*text, BLANKS);
    *text += blanks;
    return blanks > 0;
}

/* A line is "START SIZE NAME", and the name is all the rest. */
static bool parse_line(char *line, struct perf_map_entry *entry)
{
    size_t length = strlen(line);
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        line[--length] = '\0';
    line += strspn(line, BLANKS);
    if (!take_hex(&line, &entry->start) || !take_hex(&line, &entry->size))
        return false;
    entry->name = line;
    return true;
}

/* Where the process's own lines start; -1 if the map was last written before the process was there.
 */
static off_t own_part(const struct perf_map_file *file, const char *facts)
{
    char *rest;
    int64_t start_ns = (int64_t)strtoull(facts, &rest, 16);
    uint64_t earlier_size = strtoull(rest, &rest, 16);
    uint64_t earlier_mark = strtoull(rest, &rest, 16);
    if (start_ns == 0 || cct_timespec_ns(file->status.st_mtim) < start_ns)
        return -1;
    return perf_map_mark(file->fd, earlier_size) == earlier_mark ? (off_t)earlier_size : 0;
}

void perf_map_file_read(struct perf_map_file *file, const char *facts, bool is_final,
                        void (*visit)(const struct perf_map_entry *entry, void *data), void *data)
{
    if (fstat(file->fd, &file->status) != 0 || !is_own_file(&file->status))
        return;
    off_t start = own_part(file, facts);
    int fd = start >= 0 ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) : -1;
    FILE *in = fd >= 0 && lseek(fd, start, SEEK_SET) == start ? fdopen(fd, "r") : NULL;
    if (!in) {
        if (fd >= 0)
            close(fd);
        return;
    }
    char *line = NULL;
    size_t room = 0;
    struct perf_map_entry entry;
    for (ssize_t length; (length = getline(&line, &room, in)) > 0;) {
        bool is_whole = line[length - 1] == '\n';
        if ((is_whole || is_final) && parse_line(line, &entry))
            visit(&entry, data);
        if (!is_whole)
            break;
    }
    free(line);
    fclose(in);
}
