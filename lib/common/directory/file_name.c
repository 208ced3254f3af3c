/* A name tells the run and the rank, so that thousands of ranks need not open each other's files.
 */
#include "lib/common/directory/file_name.h"

#include "cct/format/format.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const endings[] = {
    [STARTED_MARK] = "started", [CRASHED_MARK] = "crashed", [IDLE_MARK] = "idle",
    [RUNNING_MARK] = "running", [SHARED_ID_FILE] = "joint",
};

enum {
    /* As in k3f2a9c1b-s8e7d6c5b-p3-j0a1b2c3d-r12, with the dot before it. */
    TAG_SIZE = 64,
    MARK_FIELDS = 3,
    /* Without a tag. */
    RUNNING_FIELDS = 4,
    PROFILE_FIELDS = 5,
    MAX_FIELDS = 6,
};

static void write_host(char host[HOST_NAME_MAX + 1])
{
    memset(host, 0, HOST_NAME_MAX + 1);
    gethostname(host, HOST_NAME_MAX);
    make_field(host);
}

static void write_tag(char tag[TAG_SIZE], const struct run_id *run, int32_t rank)
{
    char *end = tag;
    *end = '\0';
    if (run->key)
        end += sprintf(end, "-k%08x-s%08x", run->key, run->starter);
    if (run->starter_rank != CCT_NO_RANK)
        end += sprintf(end, "-p%d", run->starter_rank);
    if (rank != CCT_NO_RANK && run->step)
        end += sprintf(end, "-j%08x", run->step);
    if (rank != CCT_NO_RANK)
        sprintf(end, "-r%d", rank);
    if (tag[0])
        tag[0] = '.';
}

bool profile_path(char path[PATH_MAX], const char *directory, const struct run_id *run,
                  int32_t rank, unsigned sequence)
{
    char tag[TAG_SIZE];
    char host[HOST_NAME_MAX + 1];
    write_tag(tag, run, rank);
    write_host(host);
    return snprintf(path, PATH_MAX, "%s/%s%s.%s.%ld.%u" CCT_FILE_SUFFIX, directory, run->name, tag,
                    host, (long)getpid(), sequence) < PATH_MAX;
}

bool mark_path(char path[PATH_MAX], const char *directory, const struct run_id *run, int32_t rank,
               enum file_kind kind)
{
    char tag[TAG_SIZE];
    write_tag(tag, run, rank);
    return snprintf(path, PATH_MAX, "%s/%s%s.%s", directory, run->name, tag, endings[kind]) <
           PATH_MAX;
}

bool running_mark_path(char path[PATH_MAX], const char *directory, const struct run_id *run,
                       uint32_t pid)
{
    char tag[TAG_SIZE];
    char host[HOST_NAME_MAX + 1];
    write_tag(tag, run, CCT_NO_RANK);
    write_host(host);
    return snprintf(path, PATH_MAX, "%s/%s%s.%s.%u.%s", directory, run->name, tag, host, pid,
                    endings[RUNNING_MARK]) < PATH_MAX;
}

/* The number after a letter that starts a part of the tag. */
static int64_t tag_part(const char *tag, char letter, int base, int64_t otherwise)
{
    const char *part = tag[0] == letter ? tag : strstr(tag, (char[]){'-', letter, '\0'});
    return part ? strtoll(strchr(part, letter) + 1, NULL, base) : otherwise;
}

/* A tag is ours if we would write it just so. */
static bool parse_tag(struct file_name *parsed, const char *tag)
{
    char written[TAG_SIZE];
    parsed->run.key = (uint32_t)tag_part(tag, 'k', 16, 0);
    parsed->run.starter = (uint32_t)tag_part(tag, 's', 16, 0);
    parsed->run.starter_rank = (int32_t)tag_part(tag, 'p', 10, CCT_NO_RANK);
    parsed->run.step = (uint32_t)tag_part(tag, 'j', 16, 0);
    parsed->rank = (int32_t)tag_part(tag, 'r', 10, CCT_NO_RANK);
    write_tag(written, &parsed->run, parsed->rank);
    return written[0] && strcmp(written + 1, tag) == 0;
}

static bool is_number(const char *text)
{
    return text[0] && !text[strspn(text, "0123456789")];
}

/* The tag, if there are more fields than `plain`, and then the host and the pid. */
static bool parse_process(struct file_name *parsed, char *const *fields, size_t count, size_t plain)
{
    if (count != plain && (count != plain + 1 || !parse_tag(parsed, fields[1])))
        return false;
    char *const *process = fields + count - plain + 1;
    char host[HOST_NAME_MAX + 1];
    write_host(host);
    parsed->is_from_this_host = strcmp(process[0], host) == 0;
    parsed->pid = (uint32_t)strtoul(process[1], NULL, 10);
    return is_number(process[1]);
}

static bool parse_profile(struct file_name *parsed, char *const *fields, size_t count)
{
    return parse_process(parsed, fields, count, PROFILE_FIELDS) && is_number(fields[count - 2]);
}

static enum file_kind parse_mark(struct file_name *parsed, char *const *fields, size_t count)
{
    enum file_kind kind = STARTED_MARK;
    while (kind <= SHARED_ID_FILE && strcmp(fields[count - 1], endings[kind]) != 0)
        kind++;
    if (kind == RUNNING_MARK)
        return parse_process(parsed, fields, count, RUNNING_FIELDS) ? kind : OTHER_FILE;
    return kind <= SHARED_ID_FILE && count == MARK_FIELDS && parse_tag(parsed, fields[1])
               ? kind
               : OTHER_FILE;
}

struct file_name file_name_parse(const char *name)
{
    struct file_name parsed = {.run.starter_rank = CCT_NO_RANK, .rank = CCT_NO_RANK};
    char copy[NAME_MAX + 1];
    char *fields[MAX_FIELDS + 1];
    size_t count = 0;
    snprintf(copy, sizeof copy, "%s", name);
    for (char *rest = copy; rest && count <= MAX_FIELDS;)
        fields[count++] = strsep(&rest, ".");
    snprintf(parsed.run.name, sizeof parsed.run.name, "%.*s", RUN_NAME_SIZE - 1, copy);
    if (cct_is_profile_name(name))
        parsed.kind = parse_profile(&parsed, fields, count) ? PROFILE_FILE : USERS_PROFILE;
    else if (is_names_file(name))
        parsed.kind = NAMES_FILE;
    else
        parsed.kind = parse_mark(&parsed, fields, count);
    if (parsed.kind == NAMES_FILE && count == MAX_FIELDS)
        parse_tag(&parsed, fields[1]);
    return parsed;
}
